"""The one sheet to take to a launch review. Every list on it has a limit, so that it stays one."""

from pipeline.evaluation.sections import caveats, impact
from pipeline.evaluation.sections.decision import MOST_COLUMNS, by_period, candidates, criteria
from pipeline.evaluation.sections.findings import levels_by_metric
from pipeline.report.blocks import Block, Columns, Heading, Paragraph, Section, note
from pipeline.report.describing import describe
from pipeline.report.published import Study
from pipeline.report.wording import counted, listed

_MOST_CANDIDATES = 5
_MOST_SWEEPS = 1
_MOST_GENRES = 5
_LONGEST_REASON = 440


def first_page(study: Study) -> Section:
    verdicts = study.verdicts
    if not verdicts.candidates:
        shown = list(study.scenarios)[:_MOST_CANDIDATES]
        parts = [Paragraph(f"{describe(study, name)}.", f"{study.label(name)}:") for name in shown]
        levels: list[Block] = (
            [levels_by_metric(study, shown), caveats.realism(study, shown[0])] if shown else []
        )
        return Section(verdicts.headline, [*parts, *levels])
    rows, leader = verdicts.candidates[:_MOST_CANDIDATES], verdicts.candidates[0]
    name, baseline = leader["scenario"], leader["baseline"]
    columns = criteria(study, rows)
    blocks: list[Block] = [
        Paragraph(_cut(leader["reason"]), f"{verdicts.against(leader)}: {leader['verdict']}."),
        candidates(study, rows, "decision", columns[:MOST_COLUMNS]),
    ]
    left_off = {
        "candidate": len(verdicts.candidates) - len(rows),
        "guardrail": len(columns) - MOST_COLUMNS,
    }
    if more := [counted(count, f"more {what}") for what, count in left_off.items() if count > 0]:
        blocks.append(note(f"Under Verdicts: {listed(more)}."))
    for sweep in verdicts.sweeps[:_MOST_SWEEPS]:
        lead, text = verdicts.about_sweep(sweep)
        blocks.append(Paragraph(_cut(text), lead))
    if name in study.impacts:
        metrics = dict(criteria(study, [leader])[:MOST_COLUMNS])
        groups = impact.groups(study, name, "decision-groups", _MOST_GENRES)
        blocks += [
            Heading(f"{study.label(name)}: when, and for whom"),
            by_period(study, name, "decision-periods", metrics),
            Columns([groups, impact.losers(study, name, "decision-creators")]),
        ]
    if baseline in study.scenarios:
        blocks += [caveats.turning_points(study, leader), caveats.realism(study, baseline)]
    return Section(verdicts.headline, blocks)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_REASON else f"{text[:_LONGEST_REASON]}… See Verdicts."
