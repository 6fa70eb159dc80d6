"""In a backtest, whether any creators foresee their genres better than their own past does."""

from pipeline.report.blocks import Block, Number, Paragraph, Table
from pipeline.report.metrics import PLAIN
from pipeline.report.published import Published
from pipeline.report.wording import listed


def genre_backtest(published: Published) -> list[Block]:
    if not (rows := published.rows("genre_backtest")):
        return []
    finding = "Creator by creator, no scenario is shown to foresee genres better than history."
    if better := [published.label(row["scenario"]) for row in rows if (row["ci_high"] or 0) < 0]:
        finding = f"Creator by creator, genres are nearer than history's in {listed(better, 5)}."
    table = Table(
        "genre-backtest",
        "Jensen-Shannon divergence between the genres that a creator made in a run and those that "
        "it really made from the cut-off on, beside that of as many items drawn from its own past. "
        "Lower is nearer. ± gives 95% intervals over creators, uncorrected.",
        ["Scenario", "Creators", "Simulated", "Own history", "Difference"],
        [
            [
                published.label(row["scenario"]),
                Number(f"{row['creators']:,}"),
                PLAIN.cell(row, "divergence", ""),
                PLAIN.cell(row, "history_divergence", ""),
                PLAIN.cell(row, "difference", sign="+"),
            ]
            for row in rows
        ],
        [row["scenario"] for row in rows],
    )
    return [Paragraph(finding), table]
