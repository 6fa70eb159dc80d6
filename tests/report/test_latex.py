import pytest

from pipeline.report.blocks import Number, Reference, Table
from pipeline.report.latex import escape, to_latex


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("People & Blogs 100% #1 $_{}", r"People \& Blogs 100\% \#1 \$\_\{\}"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("^^5c ~", r"\textasciicircum{}\textasciicircum{}5c \textasciitilde{}"),
        ("[1cm] *", "{[}1cm{]} {*}"),
        ("a--b <c>", r"a-{}-b \ensuremath{<}c\ensuremath{>}"),
        ("two\n\nparagraphs", "two paragraphs"),
        ("Zoe\u0308 ß", r"Zo\"e \ss{}"),
        ("Дa", r"\ifdefined\Umathchar Д\else{[?]}\fi{}a"),
        ("日本 x", r"\ifdefined\Umathchar 日本\else{[?]}\fi{} x"),
    ],
)
def test_text_stays_text(text, expected):
    assert escape(text) == expected


def test_a_table_has_rules_a_caption_and_its_numbers_set_right():
    rows = [["my_ranker", Number("-0.250", "0.010", is_established=True)]]
    lines = to_latex(Table("t", "At 95%.", ["Scenario", "Gini"], rows), "3 seeds.").splitlines()
    assert r"\caption{At 95\%. 3 seeds.}" in lines
    assert lines[lines.index(r"\begin{tabular}{lr}") + 1 : -2] == [
        r"\toprule",
        r"Scenario & Gini \\",
        r"\midrule",
        r"my\_ranker & \textbf{$-$0.250} $\pm$ 0.010 \\",
        r"\bottomrule",
    ]


def test_a_long_table_is_split_and_others_figures_stay_under_their_heading():
    theirs = Reference("Not ours", [["theirs"]] * 6)
    table = Table("t", "Long.", ["Name"], [[f"row {n}"] for n in range(68)], reference=theirs)
    floats = to_latex(table, "Synthetic.").split(r"\begin{table}")[1:]
    assert [part.count("row ") for part in floats] == [36, 32, 0]
    assert all("Synthetic." in part for part in floats)
    assert "Not ours" in floats[-1]
    assert floats[-1].count("theirs") == 6
