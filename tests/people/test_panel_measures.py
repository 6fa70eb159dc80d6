import pytest

from pipeline.errors import InputError
from pipeline.people.prediction.games import GAMES
from pipeline.people.prediction.scales import KEYS
from tests.people.measured_panel import loaded

PANEL = "respondent_id,wave,score,a,b\nx,1,2.5,1,\ny,1,4,,2\n"
HEAD = "question,wording,kind,range,options,experiment,arm,scale,reversed,game\n"
SCORE = "score,,number,1-5,,,,,,\n"
A, B = "a,One?,number,1-6,,e,control,,,\n", "b,Two?,number,1-6,,e,treatment,,,\n"


@pytest.fixture
def load(tmp_path):
    def load(panel, codebook, **settings):
        files = codebook if isinstance(codebook, dict) else {"c.csv": codebook}
        connection = loaded(tmp_path, {"p.csv": panel} | files, **settings)
        return lambda query: connection.execute(query).fetchall()

    return load


@pytest.mark.parametrize(
    "codebook",
    [
        "question,kind,range\nscore,number,-5 to 5\n",
        "Variable;Kind;Range\nSCORE; Number ;\u22125\u20135\n",
        "question,kind,min,max\nscore,numeric,-5.0,5\n",
        "question,kind,options\nscore,number,-5..5\n",
        "question,kind,scale\nscore,number,-5 - 5\n",
        "question,kind,options\nscore,number,-5=Cold|5=Hot\n",
        'question,kind,range\nscore,number,"[-5, 5]"\n',
    ],
)
def test_a_number_reads_alike_however_it_and_its_range_were_written(load, codebook):
    rows = load("respondent_id;score\na;2,50\nb;\u22123\nc;NA\nd;4.0\ne;1,250\n", codebook)
    assert rows("select kind, option_values[1], option_values[-1] from panel.questions") == [
        ("number", -5, 5)
    ]
    assert rows("select answer from panel.answers") == [("2.5",), ("-3",), ("4",), ("1.25",)]


@pytest.mark.parametrize(
    ("panel", "codebook", "message"),
    [
        (PANEL + "z,1,7,,\n", SCORE, "p.csv, row 4: '7' in score is outside the range 1 to 5"),
        (PANEL + "x,2,0,,\n", SCORE, "p.csv, row 4: '0' in score is outside the range 1 to 5"),
        (PANEL + "z,1,inf,,\n", SCORE, "p.csv, row 4: 'inf' in score is not a number"),
        (PANEL + 'z,1,"1,250",,\n', SCORE.replace("1-5", "0-5000"), "may be 1250 or 1.25"),
        (PANEL + "z,1,3,1,2\n", A + B, "p.csv, row 4: this respondent is in both arms of the experiment 'e', a and b"),
        (PANEL, SCORE + A, "c.csv, row 3: a is the only arm of the experiment 'e'. Add its treatment"),
        (PANEL, A + B.replace("treatment", "Control"), "c.csv, row 3: b is a second control arm"),
        (PANEL, A + B.replace("b,", "bb,"), "only one arm, as the panel has no column 'bb'; did you mean 'b'?"),
        (PANEL.replace(",,2", ",2,"), A + B, "c.csv, row 3: the experiment 'e' has only one arm, as nobody answered b"),
        (PANEL, A + B.replace("treatment", "treated"), "c.csv, row 3: b has 'treated' under arm"),
        (PANEL, A + B.replace("treatment", ""), "b needs both an experiment and an arm"),
        (PANEL, A + B.replace("1-6", "1-7"), "b is not on the scale of a"),
        (PANEL, "n,Hm?,,,No|Yes,e,control,,,\nm,Ah?,,,Yes|No,e,treatment,,,\n", "m is not on the scale of n"),
        (PANEL, "n,Hm?,,,,e,control,,,\nm,Ah?,,,,e,treatment,,,\n", "List its options"),
        (PANEL, "n,,,1-5,,e,control,,,\nm,,,1-5,,e,treatment,,,\n", "a new question needs a wording"),
        (PANEL, A.replace("One?", "x" * 4001) + B, "over 4,000 characters"),
        (PANEL, SCORE.replace("1-5", ""), "c.csv, row 2: score is a number with no range"),
        (PANEL, SCORE.replace("1-5", "5-Jan"), "score has '5-Jan' as its range"),
        (PANEL, SCORE.replace("1-5", "5 to 5"), "score has '5 to 5' as its range"),
        (PANEL, SCORE.replace("number", "numbr"), "did you mean 'number'?"),
        (PANEL, "a,,,,,,,,,dictater\n", "did you mean 'dictator'?"),
        (PANEL, "a,,,1-5,,,,s,maybe,\n", "a has 'maybe' under reversed"),
        (PANEL, "a,,,1-5,,,,s,,\nb,,,1-7,,,,S,,\n", "A scale's items need one range"),
        (PANEL, "a,,,1-5,,,,s,,\nbb,,,1-5,,,,s,,\n", "the panel has no column 'bb'"),
    ],
    ids=lambda given: given[-30:] if "\n" not in given else "",
)  # fmt: skip
def test_bad_input_names_the_column_and_the_row(load, panel, codebook, message):
    with pytest.raises(InputError) as refusal:
        load(panel, HEAD + codebook)
    assert message in str(refusal.value)


def test_someone_who_changes_arm_between_waves_is_named(load, caplog):
    load(PANEL + "x,2,3,,4\n", HEAD + A + B)
    assert "both arms of 'e', one in each wave: 1. The first is at p.csv, row 4" in caplog.text


def test_an_arms_options_count_by_their_codes_or_else_their_places(load):
    panel = "respondent_id,a,b,c,d\nx,5,NA,Often,\ny,NA,0,,never\n"
    rows = load(
        panel,
        "question,options,experiment,arm\na,5=Yes|0=No,e,control\nb,5=Yes|0=No,E,treatment\n"
        "c,Never|Often,f,control\nd,Never|Often,f,treatment\n",
    )
    assert rows("select option_values, question_group from panel.questions") == [
        *[([5, 0], "a")] * 2,
        *[([1, 2], "c")] * 2,
    ]


def test_columns_of_another_sense_in_a_released_codebook_change_nothing(load):
    plain = load(PANEL, "question,wording\nscore,How?\na,Who?\n")("from panel.questions")
    codebook = (
        "question,wording,kind,scale,min\nscore,How?,attitude,Likert,1\na,Who?,numeric,Likert,\n"
    )
    assert load(PANEL, codebook)("from panel.questions") == plain


def test_a_key_in_a_file_of_its_own_scores_items_and_holds_them_out_together(load):
    panel = "respondent_id,i1,i2,i3,other\nx,5,1,2,u\ny,4,,3,u\nz,,,1,u\n"
    files = {
        "c.csv": "question,kind,range\n" + "".join(f"i{n},number,1 to 5\n" for n in (1, 2, 3)),
        "key.csv": "item,scale,reversed\ni1,Calm,\ni2,calm,no\ni3,calm,R\n",
    }
    rows = load(panel, files)
    assert rows(
        "select respondent_id, answer::double from panel.answers where question = 'Calm'"
    ) == [
        ("x", pytest.approx((5 + 1 + 4) / 3)),
        ("y", (4 + 3) / 2),  # z answered fewer than half
    ]
    assert rows(
        "select list(question) from panel.questions group by question_group order by 1"
    ) == [
        (["i1", "i2", "i3", "Calm"],),
        (["other"],),
    ]


def test_a_score_that_the_panel_gives_is_held_out_with_its_items(load):
    rows = load(PANEL, HEAD + SCORE + "a,,,1-5,,,,score,,\nb,,,1-5,,,,score,yes,\n")
    assert rows("select distinct question_group, origin from panel.questions") == [
        ("score", "column")
    ]


def test_the_bfi_44_key(load):
    items = [item for own in KEYS["bfi44"].scales.values() for item in own]
    assert sorted(map(abs, items)) == list(range(1, 45))
    assert sorted(-item for item in items if item < 0) == [
        *(2, 6, 8, 9, 12, 18, 21, 23, 24, 27, 31, 34, 35, 37, 41, 43)
    ]
    panel = f"respondent_id,{','.join(f'BFI_{n:02}' for n in range(1, 45))}\nx{',5' * 44}\n"
    rows = load(panel, {}, scoring_keys={"bfi44": "bfi"})
    assert dict(
        rows("select question, answer::double from panel.answers offset 44")
    ) == pytest.approx(
        {"extraversion": 28 / 8, "agreeableness": 29 / 9, "conscientiousness": 29 / 9}
        | {"neuroticism": 28 / 8, "openness": 42 / 10}
    )
    with pytest.raises(InputError, match="item 7 of bfi44 needs one column such as bfi7"):
        load(panel.replace("BFI_07", "other"), {}, scoring_keys={"bfi44": "bfi"})


def test_each_game_is_ready_and_takes_the_panels_own_stake_and_words(load):
    codebook = "question,game,range\ngift,Dictator,0 to 5\nmove,Prisoner's dilemma,\n"
    codebook += "".join(
        f"{name},{name},\n" for name in ("trust_sender", "trust_returner", "public_goods")
    )
    rows = load("respondent_id,gift,move\nx,$2,Cooperate\ny,5,0\n", codebook)
    games = rows("select wording, anchors, origin from panel.questions")
    assert len({wording for wording, _, _ in games}) == len(GAMES) == 5
    assert games[0][0].startswith("You get 5 tokens")
    assert [game[1:] for game in games[1:3]] == [
        ("0 = defect to 1 = cooperate", "column"),
        ("0 = none to 100 = all", "new"),
    ]
    assert rows("select answer from panel.answers") == [("2",), ("1",), ("5",), ("0",)]
    assert rows("from clean.rejects") == []
