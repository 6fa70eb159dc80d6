import gzip
import io
import json

import duckdb
import openpyxl
import pandas as pd
import pytest

from pipeline.errors import InputError
from pipeline.ingest.clean import build_clean
from pipeline.ingest.interview_files import respondent_of
from pipeline.ingest.listing import list_raw
from pipeline.people.panel.load import load_panel
from pipeline.privacy.forgotten import NOBODY
from pipeline.settings.model import Settings
from tests.ingest.folder import COMMENTS, NOON, Folder

HEADER = "respondent_id,wave,faith,score\n"
FIRST, SECOND = "a,1,None,3\nb,1,NA,\n", "a,2,None,4\nb,2,null,5\n"
PANEL = HEADER + FIRST + SECOND
ANSWERS = [
    *[("a", 1, "faith", "None"), ("a", 1, "score", "3"), ("b", 1, "faith", "NA")],
    *[("a", 2, "faith", "None"), ("a", 2, "score", "4")],
    *[("b", 2, "faith", "null"), ("b", 2, "score", "5")],
]


@pytest.fixture
def load(tmp_path):
    folder, connection = Folder(tmp_path), duckdb.connect()

    def load(files, forgotten=NOBODY, **panel):
        for name, content in files.items():
            folder.write(name, content)
        settings, listed = Settings.model_validate({"panel": panel}), list_raw(folder.raw)
        tables = [file for file in listed if not respondent_of(file.path)]
        options = settings.clean, settings.columns
        build_clean(connection, folder.raw, tables, folder.staging, *options)
        load_panel(connection, folder.raw, listed, settings, forgotten)
        return lambda query: connection.execute(query).fetchall()

    return load


QUALTRICS = (
    "Start Date,Status,IPAddress,Duration (in seconds),respondent_id,wave,faith,score,Q9\n"
    "Start Date,Response Type,IP Address,Duration (in seconds),Code,Round,Faith?,Score?,Write to\n"
)
EXPORTS = {
    "two header rows": QUALTRICS
    + "".join(
        f"2023-01-0{n + 1},0,192.0.2.{n},9{n},{row},p{n}@example.org\n"
        for n, row in enumerate((FIRST + SECOND).split())
    ),
    "labels alone": HEADER + "Your code,Which round?,Faith?,Score?\n" + FIRST + SECOND,
    "labels with no key": HEADER + ",,Response,Response\n" + FIRST + SECOND,
    "addresses under any name": "from,"
    + HEADER
    + "".join(f"2001:db8::{n},{row}\n" for n, row in enumerate((FIRST + SECOND).split())),
}


@pytest.mark.parametrize("content", EXPORTS.values(), ids=EXPORTS)
def test_what_a_survey_tool_adds_is_left_out_with_a_note(load, content):
    rows = load({"survey.csv": content})

    assert sorted(rows("from panel.answers")) == sorted(ANSWERS)
    assert rows("select question from panel.questions") == [("faith",), ("score",)]
    assert rows("select rows_read, note like '%left out%' from ops.files") == [(4, True)]


def test_a_named_column_stays_but_never_an_address(load):
    lines = [f"2023-01-01,192.0.2.1,wed,{row}\n" for row in (FIRST + SECOND).split()]
    content = "StartDate,ip,status," + HEADER + "".join(lines)

    rows = load({"survey.csv": content}, demographics=["status", "ip"], ignore=["StartDate"])

    assert rows("select distinct question from panel.answers order by all") == [
        ("faith",),
        ("score",),
        ("status",),
    ]


def frame():
    return pd.read_csv(io.StringIO(PANEL), keep_default_na=False, na_values=[""])


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Our survey"])
    for rows in (FIRST, SECOND):
        sheet = book.create_sheet()
        for line in (HEADER + rows).splitlines():
            sheet.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save(saved)
    return saved.getvalue()


FORMS = {
    "title and semicolons": lambda: {"p.csv": "Survey\n\n" + PANEL.replace(",", ";") + ";;;\n"},
    "utf-16 tabs": lambda: {"p.txt": PANEL.replace(",", "\t").encode("utf-16")},
    "pandas' index and floats": lambda: {"p.csv.gz": gzip.compress(frame().to_csv().encode())},
    "parquet": lambda: {"p.parquet": frame().to_parquet()},
    "json lines": lambda: {"p.jsonl": frame().to_json(orient="records", lines=True)},
    "json by column": lambda: {"p.json": frame().to_json()},
    "a sheet a wave": lambda: {"p.xlsx": workbook()},
    "a file a wave": lambda: {
        "x/9.csv": HEADER + FIRST.replace(",1,", ",Wave 9,"),
        "x/10.csv": "Wave,Score,Respondent ID,Faith\nWave 10,4,a, none\nWave 10,5,b,null\n",
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_a_panel_reads_alike_however_it_was_saved(load, form):
    rows = load(FORMS[form]())
    assert sorted(
        rows("select respondent_id, wave, lower(question), answer from panel.answers")
    ) == (sorted(ANSWERS))
    assert rows("select kind, sum(rows_read), sum(rows_kept) from ops.files group by all") == [
        ("panel", 4, 4)
    ]


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"p.csv": PANEL + "a,2,x,1\n"}, {}, "a is repeated in wave 2: in p.csv, row 4, and in"),
        ({"p.csv": PANEL, "q.csv": "respondent_id,x\na,1\n"}, {}, "q.csv has a respondent_id col"),
        ({"p.csv": PANEL}, {"demographics": ["fath"]}, "no column 'fath'; did you mean 'faith'?"),
        ({"p.csv": PANEL}, {"waves": [1, 3]}, "no wave '3'. It has 1, 2."),
        ({"p.csv": HEADER + "a,pre,x,1\na,post,x,1\n"}, {}, "waves (post, pre) is not evident"),
        ({"p.csv": PANEL + "a,#DIV/0!,x,1\n"}, {}, "waves (#DIV/0!, 1, 2) is not evident"),
        ({"p.csv": HEADER + "a,1,x,1\nA,2,x,1\n"}, {}, "No respondent of the panel is in both"),
        ({"p.csv": PANEL + ",2,x,1\n"}, {}, "p.csv, row 6: respondent_id is empty"),
        ({"p.csv": PANEL + "c,2,x,1,9\n"}, {}, "row 6: more fields than the header"),
        ({"p.csv": PANEL.replace("score", "Faith")}, {}, "two columns named 'faith'"),
        ({"p.csv": PANEL, "c.csv": "question,options\nscore,3|4\n"}, {}, "'5' is not among"),
        ({"p.csv": PANEL, "c.csv": "question,group\nscor,g\n"}, {}, "did you mean 'score'?"),
    ],
)
def test_bad_input_names_its_cause(load, files, settings, message):
    with pytest.raises(InputError) as refusal:
        load(files, **settings)
    assert message in str(refusal.value)


def test_a_panel_of_one_table_needs_no_wave_column(load):
    rows = load({"p.csv": "respondent_id,faith,score\na,x,1\nb,y,2\n"})
    assert rows("from panel.respondents") == [("a", 2, 0, 0), ("b", 2, 0, 0)]


def test_a_codebook_gives_wording_options_and_groups(load):
    codebook = [
        {"variable": "SCORE", "label": "How good?", "options": ["3=Low", "4=Mid", "5=High"]},
        {"variable": "faith", "group": "beliefs"},
        {"variable": "dropped", "label": "Not in the panel"},
    ]
    rows = load({"p.csv": PANEL, "codes.json": json.dumps(codebook)})
    assert rows("select wording, options, question_group from panel.questions") == [
        ("faith", ["NA", "None"], "beliefs"),  # the second wave adds no option
        ("How good?", ["Low", "Mid", "High"], "score"),
    ]
    assert rows("select answer from panel.answers where question = 'score' and wave = 1") == [
        ("Low",)
    ]
    rows = load(
        {"codes.json": [{"question": name, "wording": "Why?"} for name in ("faith", "score")]}
    )
    assert rows("select count(distinct question_group) from panel.questions") == [(1,)]


def test_every_file_and_row_is_accounted_for_and_the_forgotten_stay_out(load):
    files = {
        "p.csv": PANEL + "a,3,x,1\n",
        "comments.csv": f"{COMMENTS}c,v,u,{NOON},Hello\n",
        "interviews/b.txt": "One.",
        "interviews/z.md": "One.\n\nTwo.",
    }
    load(files)
    rows = load({}, NOBODY.plus([("respondent", "b")]))
    assert rows(
        "select file, kind, rows_read, rows_kept, rows_rejected from ops.files order by 1"
    ) == [
        ("comments.csv", "comments", 1, 1, 0),
        ("interviews/z.md", "interview", 2, 2, 0),
        ("p.csv", "panel", 5, 2, 3),
    ]
    assert rows("select count(*) from clean.rejects") == [(3,)]
    assert rows("from panel.respondents") == [("a", 2, 2, 0), ("z", 0, 0, 2)]


def test_columns_of_free_text_are_not_loaded(load):
    lines = [f"r{n},{wave},story {n},{n},x\n" for n in range(31) for wave in (1, 2)]
    panel = "respondent_id,wave,story,age,note\n" + "".join(lines)
    rows = load({"p.csv": panel}, demographics=["age"], ignore=["note"])
    assert rows("select role from panel.questions") == [("open",), ("demographic",), ("ignored",)]
    assert rows("select distinct question from panel.answers") == [("age",)]
