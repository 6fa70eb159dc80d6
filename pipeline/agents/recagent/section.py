"""The studies of viewers: each one's curves, its outcomes, and what differs from the baseline."""

from collections.abc import Iterator
from dataclasses import replace

from pipeline.agents.recagent.study_words import STUDY_WORDS, StudyWords
from pipeline.report import charts
from pipeline.report.blocks import Block, Charts, Heading, Number, Paragraph, Row, Table, note
from pipeline.report.drawing import COLOURS, Caption
from pipeline.report.metrics import PLAIN
from pipeline.report.published import Published
from pipeline.report.wording import counted


def studies(study: Published) -> list[Block]:
    scenarios = [row for row in study.rows("studies") if row["scenario"] in study.scenarios]
    blocks: list[Block] = []
    for name, words in STUDY_WORDS.items():
        if own := [row for row in scenarios if row["study"] == name]:
            blocks += _one(study, name, words, own)
    return blocks


def _one(study: Published, name: str, words: StudyWords, scenarios: list[Row]) -> list[Block]:
    names = [row["scenario"] for row in scenarios]
    means, compared = study.rows("study_summary", name), study.rows("study_comparison", name)
    levels = {(row["scenario"], row["metric"]): row for row in means if row["x"] is None}
    outcomes = Table(
        f"study-{name}",
        f"{words.title}. Means over seeds; ± is half of the 95% t interval.",
        ["Scenario", "Seeds", *words.outcomes.values()],
        [
            [
                study.label(scenario),
                Number(str(study.scenarios[scenario]["finished"])),
                *(PLAIN.cell(levels.get((scenario, key)), "mean") for key in words.outcomes),
            ]
            for scenario in names
        ],
        names,
    )
    drawn = _curves(study, name, words, scenarios, means) or _dots(
        study, name, words, names, levels
    )
    blocks: list[Block] = [Heading(words.title), note(words.about), Charts(drawn), outcomes]
    if compared:
        blocks += [
            _verdict(words, compared),
            _differences(study, name, words, names, compared),
        ]
    return [
        *blocks,
        Paragraph(words.reference, "The paper's figures, for reference.", is_note=True),
    ]


def _curves(
    study: Published, name: str, words: StudyWords, scenarios: list[Row], means: list[Row]
) -> dict[str, str]:
    drawn = {}
    for number, (group, fork_at) in enumerate(_groups(scenarios), start=1):
        for metric, (title, is_share) in words.curves.items():
            if rows := [r for r in means if r["metric"] == metric and r["scenario"] in group]:
                branch = f"Forks branch at step {fork_at}" if fork_at else ""
                drawn[f"study-{name}-{number}-{metric}"] = charts.lines(
                    rows,
                    study.labels(group),
                    Caption(title, ["With 95% bands", branch, study.chart_note]),
                    x="Step",
                    y=title,
                    is_share=is_share,
                    dashed_at=fork_at,
                )
    return drawn


def _groups(scenarios: list[Row]) -> Iterator[tuple[list[str], int]]:
    """Each sweep beside its baseline, in as many charts as its lines need colours."""
    known, room = {row["scenario"] for row in scenarios}, len(COLOURS) - 1
    for sweep in dict.fromkeys(row["sweep"] for row in scenarios):
        own = [row for row in scenarios if row["sweep"] == sweep]
        for part in (own[start : start + room] for start in range(0, len(own), room)):
            names = [part[0]["baseline"], *(row["scenario"] for row in part)]
            forks = {row["fork_at"] for row in part} - {None}
            yield (
                [n for n in dict.fromkeys(names) if n in known],
                forks.pop() if len(forks) == 1 else 0,
            )


def _dots(
    study: Published,
    name: str,
    words: StudyWords,
    names: list[str],
    levels: dict[tuple[str, str], Row],
) -> dict[str, str]:
    """A line for each scenario, with a dot for each share."""
    rows = [
        levels[scenario, metric]
        | {"scenario": metric, "row": study.label(scenario)}
        | {end: _share(levels[scenario, metric][end]) for end in ("ci_low", "ci_high")}
        for scenario in names
        for metric in words.dots
        if (scenario, metric) in levels
    ]
    labels = {metric: words.outcomes[metric] for metric in words.dots}
    caption = Caption(words.title, ["With 95% intervals", study.chart_note])
    return (
        {f"study-{name}": charts.dots(rows, labels, caption, x="Share", is_share=True)}
        if rows
        else {}
    )


def _share(value: float | None) -> float | None:
    return value and min(max(value, 0), 1)


def _verdict(words: StudyWords, compared: list[Row]) -> Paragraph:
    shown = [row["is_established"] for row in compared if row["metric"] in words.outcomes]
    total = counted(len(shown), "difference")
    return Paragraph("", lead=f"Established: {sum(shown) or 'none'} of {total} from a baseline.")


def _differences(
    study: Published, name: str, words: StudyWords, names: list[str], compared: list[Row]
) -> Table:
    cells = {
        (row["scenario"], row["metric"]): replace(
            PLAIN.cell(row, "difference", sign="+"), is_established=row["is_established"]
        )
        for row in compared
    }
    baselines = {row["scenario"]: row["baseline"] for row in compared}
    return Table(
        f"study-{name}-differences",
        f"{words.title}: each scenario minus its baseline, paired by seed. ± is half of the "
        "uncorrected 95% t interval. Bold is established after Holm's correction over all studies.",
        ["Scenario", "Baseline", *words.outcomes.values()],
        [
            [
                study.label(scenario),
                study.label(baselines[scenario]),
                *(cells.get((scenario, metric), Number("n/a")) for metric in words.outcomes),
            ]
            for scenario in names
            if scenario in baselines
        ],
        names,
    )
