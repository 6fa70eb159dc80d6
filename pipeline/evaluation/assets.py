"""Metrics, comparisons and verdicts: dbt models, with the tests of significance between them."""

from collections.abc import Collection

import dagster as dg

from pipeline.agents.recagent.studies.registry import STUDIES
from pipeline.evaluation.stage import STAGE
from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.settings.sweeps import SweptScenario
from pipeline.storage.project import Project

_COMPARISONS = (
    *("comparison", "period_comparison", "changes", "daily_changes"),
    *("decision", "decision_metrics"),
    *("creator_impact", "group_impact", "tenure_impact"),
)


def used_tables(project: Project, filled: Collection[str]) -> dict[str, bool]:
    settings, scenarios = project.settings, project.settings.scenarios.values()
    compared = [scenario for scenario in scenarios if scenario.compare_with]
    studies = {scenario.study for scenario in scenarios if scenario.study}
    return {
        **{f"eval.{name}": bool(compared) for name in _COMPARISONS},
        **{f"eval.{name}": name in studies for name in STUDIES},
        "eval.study_summary": bool(studies),
        "eval.study_comparison": any(scenario.study for scenario in compared),
        "eval.ab_test": any(scenario.rollout for scenario in scenarios),
        "eval.sweep_choice": any(isinstance(scenario, SweptScenario) for scenario in compared),
        "eval.tipping_points": any(scenario.is_fitted for scenario in compared),
        "eval.interval_shares": any(scenario.is_fitted for scenario in compared),
        "eval.track_record": bool(settings.past_tests),
        "eval.replay": bool(settings.fitted_scenarios) and "clean.impressions" in filled,
        "eval.logged_likeness": any(scenario.ranker == "logged" for scenario in scenarios),
        "eval.realism": bool(settings.fitted_scenarios),
        "eval.genre_backtest": bool(settings.backtest.cutoff),
        "eval.distillation_gap": bool(settings.lessons()),
    }


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @lineage.dbt_assets(STAGE, select="tag:evaluate", group_name="evaluation")
    def evaluation(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [evaluation]
