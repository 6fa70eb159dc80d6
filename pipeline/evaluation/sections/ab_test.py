"""For each scenario with a rollout, its A/B test beside its full launch."""

from collections.abc import Sequence
from itertools import groupby

from pipeline.report.blocks import Block, Named, Number, Paragraph, Row, Table, folded, note
from pipeline.report.metrics import percent
from pipeline.report.published import Published
from pipeline.report.wording import counted, listed, span

_TONES = {"agree": "ship", "opposite": "hold", "unclear": "open"}


def ab_test(published: Published) -> list[Block]:
    tests = [
        list(rows) for _, rows in groupby(published.rows("ab_test"), lambda row: row["scenario"])
    ]
    if not tests:
        return []
    # Those that would mislead come first, since only the first is open.
    tests.sort(key=lambda rows: all(row["agreement"] != "opposite" for row in rows))
    parts: list[tuple[str, list[Block]]] = [
        (
            published.label(rows[0]["scenario"]),
            [_finding(published, rows), _table(published, rows, number)],
        )
        for number, rows in enumerate(tests, start=1)
    ]
    limits = (
        "A test splits viewers, while both arms share the creators, and it ends soon. So it "
        "sees how exposure is shared among creators, but neither their response nor the long run."
    )
    return [note(limits), *folded(parts)]


def _finding(published: Published, rows: Sequence[Row]) -> Paragraph:
    for agreement, lead in {
        "opposite": "It would mislead.",
        "agree": "It points the same way.",
    }.items():
        found = [
            f"{published.metrics[row['metric']].in_sentence} ({percent(row['ab_difference'])} "
            "in the "
            f"test, {percent(row['launch_difference'])} after a launch)"
            for row in rows
            if row["agreement"] == agreement
        ]
        if found:
            signs = "opposite signs" if agreement == "opposite" else "the same sign"
            return Paragraph(f"The test and the launch have {signs} for {listed(found, 3)}.", lead)
    text = "For no metric do the intervals of both the test and the launch exclude 0."
    return Paragraph(f"{text} More seeds, or a larger rollout, would narrow them.", "Unclear.")


def _table(published: Published, rows: Sequence[Row], number: int) -> Table:
    first = rows[0]
    return Table(
        f"ab-test-{number}",
        f"{published.label(first['scenario'])} against {published.label(first['baseline'])}: a "
        "test on "
        f"{100 * first['rollout']:.3g}% of viewers for {counted(first['days'], 'day')}, and the "
        "full launch in the period that its verdict rests on. Relative changes for each viewer, "
        "with 95% intervals over "
        f"{span([row['seeds'] for row in rows], 'seed')}.",
        ["Metric", "A/B test", "Full launch", "Signs"],
        [
            [
                published.metrics[row["metric"]].label,
                _change(row["ab_difference"], row["ab_ci_low"], row["ab_ci_high"]),
                _change(row["launch_difference"], row["launch_ci_low"], row["launch_ci_high"]),
                Named(row["agreement"], tone=_TONES[row["agreement"]]),
            ]
            for row in rows
        ],
        [first["scenario"], first["baseline"]],
        stacks=True,
    )


def _change(value: float | None, low: float | None, high: float | None) -> Number:
    if value is None or low is None or high is None:
        return Number("n/a" if value is None else percent(value))
    interval = f"{percent(low)} to {percent(high)}"
    return Number(percent(value), is_established=low > 0 or high < 0, interval=interval)
