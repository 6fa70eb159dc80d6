"""The sections on results, in the order in which they are read."""

from pipeline.agents.recagent.section import studies
from pipeline.agents.section import story
from pipeline.agents.training.section import distilled
from pipeline.evaluation.sections.ab_test import ab_test
from pipeline.evaluation.sections.credible_creators import credible_creators
from pipeline.evaluation.sections.credible_viewers import credible_viewers
from pipeline.evaluation.sections.decision import verdicts
from pipeline.evaluation.sections.exposure import concentration
from pipeline.evaluation.sections.findings import other_metrics
from pipeline.evaluation.sections.impact import impact
from pipeline.evaluation.sections.offline import offline
from pipeline.evaluation.sections.over_time import day_by_day, genre_mix
from pipeline.evaluation.sections.sensitivity import sensitivity
from pipeline.evaluation.sections.trade_offs import trade_offs
from pipeline.past_tests.section import track_record
from pipeline.report.blocks import Paragraph, Section
from pipeline.report.published import Published
from pipeline.world.section import world

_SECTIONS = {
    "Verdicts": verdicts,
    "What an A/B test would have said": ab_test,
    "Predictions beside real results": track_record,
    "Day by day": day_by_day,
    "Who gains and who is hurt": impact,
    "Exploratory metrics": other_metrics,
    "Studies of viewers": studies,
    "Where conclusions flip": sensitivity,
    "Trade-offs": trade_offs,
    "Exposure": concentration,
    "Genre mix": genre_mix,
    "Offline and long term": offline,
    "One creator's story": story,
    "How far to believe the world": world,
    "How far to believe the creators": credible_creators,
    "How far to believe the viewers": credible_viewers,
    "Distilled agents": distilled,
}
_FOLDED = {
    sensitivity,
    trade_offs,
    concentration,
    genre_mix,
    offline,
    story,
    world,
    credible_creators,
    credible_viewers,
}


def results(published: Published) -> list[Section]:
    if not published.scenarios:
        return [Section("Results", [Paragraph("No run finished, so there are no results.")])]
    return [
        Section(title, found, build in _FOLDED)
        for title, build in _SECTIONS.items()
        if (found := build(published))
    ]
