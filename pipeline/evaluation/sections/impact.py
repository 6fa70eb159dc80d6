"""Who gains and who is hurt. A creator counts only if its interval excludes 0."""

from collections.abc import Sequence

from pipeline.report.blocks import Block, Columns, Fold, Number, Paragraph, Row, Table
from pipeline.report.metrics import WHOLE, Metric, change_cell
from pipeline.report.published import Published
from pipeline.report.wording import counted

_LOSERS = 10
_WATCHES = Metric(decimals=1)
_IN_VIEW = 8  # scenarios


def impact(published: Published) -> list[Block]:
    if not (creators := published.impacts):
        return []
    table = Table(
        "who-gains",
        "Creators whose watches rise or fall against the baseline, paired by seed. Those counted "
        "have a 95% interval that excludes 0. It is not corrected, so chance alone would put "
        "about 1 in 40 in each column.",
        ["Scenario", "Creators", "Gain", "Hurt", "Watches that the hurt lose"],
        [
            [published.label(name), *(WHOLE.cell(_tally(rows), column) for column in _tally(rows))]
            for name, rows in creators.items()
        ],
        list(creators),
    )
    each: list[Block] = [
        Fold(
            published.label(name),
            [
                Columns(
                    [
                        groups(published, name, f"groups-{n}"),
                        losers(published, name, f"creators-{n}"),
                    ]
                )
            ],
        )
        for n, name in enumerate(creators, start=1)
    ]
    blocks: list[Block] = [table, *each]
    if len(creators) > _IN_VIEW:
        blocks = [Fold("Who gains and who loses in each scenario", blocks)]
    ends = extremes(creators)
    return [
        *(
            Paragraph(about_creators(creators[n]), f"{w} are hurt in {published.label(n)}.")
            for w, n in ends
        ),
        *blocks,
    ]


def extremes(creators: dict[str, list[Row]]) -> list[tuple[str, str]]:
    """The scenarios that hurt the fewest and the most, if they differ."""
    tallies = {name: _tally(rows) for name, rows in creators.items()}
    hurt = {name: (t["hurt"], t["lost"]) for name, t in tallies.items() if t["hurt"] is not None}
    if len({count for count, _ in hurt.values()}) < 2:
        return []
    return [("Fewest", min(hurt, key=hurt.__getitem__)), ("Most", max(hurt, key=hurt.__getitem__))]


def about_creators(rows: Sequence[Row]) -> str:
    """From one scenario's rows of eval.creator_impact."""
    tally, everyone = _tally(rows), counted(len(rows), "creator")
    if tally["hurt"] is None:
        return f"One seed cannot show which of {everyone} gain or lose."
    return f"Of {everyone}, {tally['gain']} are shown to gain watches and {tally['hurt']} to lose."


def groups(published: Published, scenario: str, name: str, most_genres: int | None = None) -> Table:
    rows = published.rows("group_impact", scenario)
    genres = [row for row in rows if row["grouped_by"] == "genre"]
    caption = "Watches for each creator, by group, the greatest loss first."
    if most_genres and len(genres) > most_genres:
        rows = [row for row in rows if row not in genres[most_genres - 1 : -1]]
        caption += f" Of {len(genres)} genres, the {most_genres - 1} worst and the best."
    return Table(
        name,
        caption,
        ["Group (creators)", "Baseline", "Change"],
        [
            [
                f"{row['grouped_by'].capitalize()}: {row['label']} ({row['creators']:,})",
                _watches(row),
                change_cell(_WATCHES, row),
            ]
            for row in rows
        ],
        [scenario],
    )


def losers(published: Published, scenario: str, name: str) -> Table:
    rows = published.impacts[scenario]
    worst = [row for row in rows[:_LOSERS] if row["difference"] < 0]
    which = (
        "The greatest losses of watches; one not in bold may be chance."
        if worst
        else "None has fewer."
    )
    return Table(
        name,
        f"{about_creators(rows)} {which}",
        ["Creator", "Baseline", "Change"],
        [
            [row["title"], _watches(row), change_cell(_WATCHES, row, is_relative=False)]
            for row in worst
        ],
        [scenario],
    )


def _watches(row: Row) -> Number:
    return (WHOLE if row["baseline_mean"] >= 10 else _WATCHES).cell(
        {"mean": row["baseline_mean"]}, "mean"
    )


def _tally(rows: Sequence[Row]) -> Row:
    tested = [row for row in rows if row["ci_low"] is not None]
    hurt = [row["difference"] for row in tested if row["ci_high"] < 0]
    found = {
        "gain": sum(row["ci_low"] > 0 for row in tested),
        "hurt": len(hurt),
        "lost": -sum(hurt),
    }
    return {"creators": len(rows)} | (found if tested else dict.fromkeys(found))
