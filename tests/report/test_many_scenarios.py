"""The report of 43 scenarios, full of hostile text: in Chromium, as files, and in the terminal."""

import re
import shutil
import subprocess
import textwrap
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from pipeline.cli.summary import print_summary
from pipeline.storage.folder import DataFolder
from tests.report.browser import faults_on_paper, faults_on_screen, opened
from tests.report.warehouses import (
    RERANKERS,
    add_sweep,
    fill_first_page,
    make_hostile,
    render,
    reshaped,
)


@pytest.fixture(scope="module")
def crowded(published, tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("crowded"))
    with reshaped(published, folder.root) as connection:
        fill_first_page(connection)
        add_sweep(connection)
        make_hostile(connection)
        report = render(published, connection)
    folder.report.write_text(report.html, encoding="utf-8")
    return SimpleNamespace(folder=folder, report=report)


@pytest.fixture(scope="module")
def visit(crowded):
    with opened(crowded.folder.report) as seen:
        yield seen


def test_it_asks_for_nothing_and_raises_no_error(visit, crowded):
    assert visit.requests == [crowded.folder.report.as_uri()]
    assert visit.complaints == []


def test_hostile_text_is_shown_and_does_nothing(visit):
    assert visit.page.evaluate("window.hacked") is None
    assert visit.page.locator("script, img, link, iframe, [onerror]").count() == 0
    for place in (
        "#decision",
        "#left-out",
        "#one-creator-s-story",
        "#who-gains-and-who-is-hurt",
        "#genre-mix",
    ):
        assert "<script>window.hacked=1</script>" in visit.page.locator(place).text_content()
    assert "{{ 7 * 7 }}" in visit.page.locator("#one-creator-s-story").text_content()
    assert "__proto__" in visit.page.locator("#genre-mix").text_content()


def test_the_fullest_first_page_is_one_sheet_and_no_table_is_clipped(visit):
    assert faults_on_paper(visit.page) == []
    shown = visit.page.locator("header").inner_text()
    for words in (
        "A/B test +4.0%",
        "genres seen -63.0%",
        "Track record",
        "reward_response = 0.12",
        "1 of 9 facts",
        "left out: 1 of",
    ):
        assert words in shown
    cut = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth + 1).length"
    assert visit.page.locator("td").evaluate_all(cut) == 0


@pytest.mark.parametrize("width", [360, 1200])
def test_on_a_screen_nothing_is_cut_off_and_rows_keep_their_labels(visit, width):
    assert faults_on_screen(visit.page, width) == []
    assert visit.page.locator("svg").count() > 60


def test_the_detail_of_many_scenarios_is_folded_away(visit):
    assert visit.height < visit.page.evaluate("document.documentElement.scrollHeight") / 3


def test_each_sweep_has_its_trade_offs_and_each_chart_is_sound_xml(crowded):
    charts = {name: svg for name, svg in crowded.report.paper.items() if name.endswith(".svg")}
    assert sum(name.startswith("trade-off-sweep") for name in charts) == 2 * len(RERANKERS)
    assert all(name in charts["trade-off-all-1-click_rate.svg"] for name in RERANKERS)
    drawing = {"svg", "title", "g", "path", "line", "rect", "text", "tspan"}
    for svg in charts.values():
        assert {part.tag.split("}")[1] for part in ElementTree.fromstring(svg).iter()} <= drawing


def test_the_terminal_summary_fits_one_screen(crowded, capsys):
    print_summary(crowded.folder, with_results=True)
    printed = capsys.readouterr().out
    assert sum(len(textwrap.wrap(line, 80)) or 1 for line in printed.splitlines()) <= 40
    assert re.search(r"Verdict .* primary .*\n─{60,80}\n", printed)
    assert re.search(r"The report has \d+ more candidates", printed)
    assert "mf against pop: open. A long reason." in printed


@pytest.mark.slow
def test_every_table_compiles(crowded, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("There is no pdflatex on PATH")
    tables = [text for name, text in crowded.report.paper.items() if name.endswith(".tex")]
    (tmp_path / "all.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs,graphicx}\\begin{document}\n"
        + "\\clearpage\n".join(tables)
        + "\\end{document}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert "Float too large" not in log
    assert "multiply defined" not in log
