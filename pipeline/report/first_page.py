"""The one sheet to take to a launch review. Every list on it has a limit, so that it stays one."""

from pipeline.evaluation.sections import caveats, impact
from pipeline.evaluation.sections.decision import MOST_COLUMNS, by_period, candidates, criteria
from pipeline.evaluation.sections.findings import levels_by_metric
from pipeline.past_tests.section import record_in_a_sentence
from pipeline.report.blocks import Block, Columns, Heading, Paragraph, Section, note
from pipeline.report.describing import describe
from pipeline.report.published import Published
from pipeline.report.wording import counted, listed

_MOST_CANDIDATES = 5
_MOST_SWEEPS = 1
_MOST_GENRES = 5
_LONGEST_REASON = 760
_LONGEST_SWEEP = 360


def first_page(published: Published) -> Section:
    verdicts = published.verdicts
    if not verdicts.candidates:
        shown = list(published.scenarios)[:_MOST_CANDIDATES]
        parts = [
            Paragraph(f"{describe(published, name)}.", f"{published.label(name)}:")
            for name in shown
        ]
        levels: list[Block] = (
            [levels_by_metric(published, shown), caveats.realism(published, shown[0])]
            if shown
            else []
        )
        return Section(verdicts.headline, [*parts, *levels])
    rows, leader = verdicts.candidates[:_MOST_CANDIDATES], verdicts.candidates[0]
    name, baseline = leader["scenario"], leader["baseline"]
    columns = criteria(published, rows)
    blocks: list[Block] = [
        Paragraph(
            _cut(leader["reason"], _LONGEST_REASON),
            f"{verdicts.against(leader)}: {leader['verdict']}.",
        ),
        candidates(published, rows, "decision", columns[:MOST_COLUMNS]),
    ]
    left_off = {
        "candidate": len(verdicts.candidates) - len(rows),
        "guardrail": len(columns) - MOST_COLUMNS,
    }
    if more := [counted(count, f"more {what}") for what, count in left_off.items() if count > 0]:
        blocks.append(note(f"Under Verdicts: {listed(more)}."))
    for sweep in verdicts.sweeps[:_MOST_SWEEPS]:
        lead, text = verdicts.about_sweep(sweep)
        blocks.append(Paragraph(_cut(text, _LONGEST_SWEEP), lead))
    if name in published.impacts:
        metrics = dict(criteria(published, [leader])[:MOST_COLUMNS])
        groups = impact.groups(published, name, "decision-groups", _MOST_GENRES)
        blocks += [
            Heading(f"{published.label(name)}: when, and for whom"),
            by_period(published, name, "decision-periods", metrics),
            Columns([groups, impact.losers(published, name, "decision-creators")]),
        ]
    if leader["is_judged"] and leader["seeds"]:
        blocks.append(caveats.turning_points(published, leader))
    blocks += record_in_a_sentence(published)
    if baseline in published.scenarios:
        blocks.append(caveats.realism(published, baseline))
    return Section(verdicts.headline, blocks)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}… See Verdicts."
