"""Who gains and who is hurt. A creator counts only if its interval excludes 0."""

from collections.abc import Sequence

from pipeline.report import charts
from pipeline.report.blocks import Block, Charts, Fold, Number, Paragraph, Row, Table, note
from pipeline.report.drawing import Caption
from pipeline.report.metrics import WHOLE, Metric, is_base_too_small
from pipeline.report.published import Published
from pipeline.report.wording import counted, listed

_WATCHES = Metric(decimals=1)
_DRAWN = 4  # candidates
_LOSERS = 10
_IN_VIEW = 8  # rows of the tally
_MOST_NAMED = 6


def impact(published: Published) -> list[Block]:
    if not (creators := published.impacts):
        return []
    names = [c["scenario"] for c in published.verdicts.candidates if c["scenario"] in creators]
    tallies = {name: _tally(creators[name]) for name in names}
    table = Table(
        "who-gains",
        "Creators whose watches rise or fall against the baseline over the whole run, paired by "
        "seed. Those counted have a 95% interval that excludes 0. It is not corrected, so chance "
        "alone would put about 1 in 40 in each column.",
        ["Scenario", "Creators", "Gain", "Hurt", "Watches that the hurt lose"],
        [
            [published.label(name), *(WHOLE.cell(tally, column) for column in tally)]
            for name, tally in tallies.items()
        ],
        names,
    )
    drawn = {
        f"groups-{number}": svg
        for number, name in enumerate(names[:_DRAWN], start=1)
        if (svg := groups(published, name))
    }
    hurt = losers(published, names[:_DRAWN], "creators", _LOSERS)
    return [
        Fold("Every candidate's count", [table]) if len(names) > _IN_VIEW else table,
        Charts(drawn),
        *(block for name in names[:_DRAWN] for block in _small_groups(published, name)),
        *([Fold("The creators who are shown to lose most", [hurt])] if hurt.rows else []),
        note("Every group and creator is in eval.group_impact and eval.creator_impact."),
    ]


def about_creators(rows: Sequence[Row]) -> str:
    """From one scenario's rows of eval.creator_impact."""
    tally, everyone = _tally(rows), counted(len(rows), "creator")
    if tally["hurt"] is None:
        return f"One seed cannot show which of {everyone} gain or lose."
    return f"Of {everyone}, {tally['gain']} are shown to gain watches and {tally['hurt']} to lose."


def groups(published: Published, scenario: str, most: int | None = None) -> str | None:
    """Draw each group's change. Of more than `most`, those shown to lose are kept first."""
    rows = [row for row in _groups(published, scenario) if not row["is_small"]]
    # One group with an interval of hundreds of per cent would flatten all the others.
    kept = [r for r in rows if r["is_established"] or (r["ci_high"] or 0) - (r["ci_low"] or 0) < 1]
    kept = sorted(kept, key=lambda row: (not _is_hurt(row), row["grouped_by"] == "genre"))[:most]
    values = [
        {"row": row["row"], "mean": row["change"]}
        | {key: row[key] for key in ("ci_low", "ci_high", "is_established")}
        for row in rows
        if row in kept
    ]
    which = f"{len(kept)} of {len(rows)} groups" * (len(kept) < len(rows))
    caption = Caption(
        f"Who gains and loses under {published.label(scenario)}", [which, published.chart_note]
    )
    if not values:
        return None
    names = ("Interval excludes 0", "Includes 0")
    return charts.verdicts(values, caption, x="Watches, whole run", is_share=True, names=names)


def _groups(published: Published, scenario: str) -> list[Row]:
    return [relative_to_baseline(row) for row in published.rows("group_impact", scenario)]


def relative_to_baseline(group: Row) -> Row:
    """Turn a row of eval.group_impact into shares of the baseline, none below -100%."""
    base = group["baseline_mean"]
    change, low, high = (
        max(group[key] / base, -1) if base and group[key] is not None else None
        for key in ("difference", "ci_low", "ci_high")
    )
    row = group | {"change": change, "ci_low": low, "ci_high": high}
    return row | {
        "row": f"{group['grouped_by'].capitalize()}: {group['label']} ({group['creators']:,})",
        "is_established": low is not None and high is not None and low * high > 0,
        "is_small": is_base_too_small("count", row | {"baseline_mean": base * group["creators"]}),
    }


def _small_groups(published: Published, scenario: str) -> list[Block]:
    told = [
        f"{row['grouped_by']} {row['label']} from "
        + _WATCHES.from_to(row["baseline_mean"], row["baseline_mean"] + row["difference"])
        for row in _groups(published, scenario)
        if row["is_small"]
    ]
    text = (
        f"Under {published.label(scenario)}, some groups start too low for a percentage. Their "
        f"watches for each creator go: {listed(told, _MOST_NAMED)}."
    )
    return [Paragraph(text)] if told else []


def losers(published: Published, scenarios: Sequence[str], name: str, most: int) -> Table:
    """List only those who are shown to lose, since the largest other losses are noise."""
    is_several = len(scenarios) > 1
    return Table(
        name,
        "The greatest losses of watches that are shown, with 95% intervals."
        if is_several
        else f"{about_creators(published.impacts[scenarios[0]])} These lose most.",
        ["Creator", *["Under"] * is_several, "Baseline", "Change"],
        [
            [
                row["title"],
                *[published.label(scenario)] * is_several,
                Number(_watches(row, "baseline_mean")),
                Number(
                    _watches(row, "difference", "+"),
                    interval=f"{_watches(row, 'ci_low', '+')} to {_watches(row, 'ci_high', '+')}",
                ),
            ]
            for scenario in scenarios
            for row in list(filter(_is_hurt, published.impacts[scenario]))[:most]
        ],
        scenarios,
    )


def _watches(row: Row, column: str, sign: str = "") -> str:
    value = max(row[column], -row["baseline_mean"])  # nobody loses more than it had
    return (WHOLE if row["baseline_mean"] >= 100 else _WATCHES).format(value, sign)


def _is_hurt(row: Row) -> bool:
    return row["ci_high"] is not None and row["ci_high"] < 0


def _tally(rows: Sequence[Row]) -> Row:
    tested = [row for row in rows if row["ci_low"] is not None]
    hurt = [row["difference"] for row in tested if _is_hurt(row)]
    found = {
        "gain": sum(row["ci_low"] > 0 for row in tested),
        "hurt": len(hurt),
        "lost": -sum(hurt),
    }
    return {"creators": len(rows)} | (found if tested else dict.fromkeys(found))
