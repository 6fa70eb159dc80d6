"""Which settings enter a run's id: those that are not at their default, so a new key keeps runs.

Release 1 also spelt out settings at their defaults. Its lists are below, so that its runs keep
their ids. They never grow.
"""

from collections.abc import Mapping
from typing import Any

from pipeline.settings.options import Options

# A changed default goes here with its first value, which alone stays out of ids: runs made under
# it would otherwise pass for runs under the new one. As {"ranker.mf": {"key": first value}}.
FIRST_DEFAULTS: dict[str, dict[str, Any]] = {}

_MEMORY = """memory sensory short_term long_term reinforcement forgetting reflection planning
    replanning keep_importance short_term_size similarity reinforcements long_term_size forget_rate
    hourly_decay retrieved reflect_after reflection_window reflection_questions plan_steps
    replan_importance"""
_CROWD = "drift influence contacts new_contacts patience activity"
_LEARNING = "dimensions learning_rate regularisation first_epochs epochs"
_ALWAYS_IN = {
    "simulation": """steps warmup_steps creators viewers include_creators include_viewers slate_size
        max_item_age opening_items retrain_every feedback_window median_rate viewer_activity
        click_rate position_decay leave_after_skip leave_below leave_from_step leave_items
        leave_item_age""",
    "creator.creagent": "exposure_weight memories recency_decay",
    "creator.cfd": "step_size paper_form",
    "creator.lbr": "step_size paper_form",
    "creator.bandit": "spread",
    "creator.simuline": "recent_items temperature neighbours",
    "viewer.recagent": f"{_MEMORY} {_CROWD} agents pages inbox_size introductions",
    "viewer.llm": "recent_watches",
    "ranker.mf": f"{_LEARNING} negatives",
    "ranker.bpr": _LEARNING,
    "ranker.din": f"{_LEARNING} negatives batch_size recent_clicks",
    "ranker.dcn": f"{_LEARNING} negatives batch_size cross_layers",
    "reranker.mmr": "strength depth same_genre same_creator",
    "reranker.dpp": "strength depth same_genre same_creator",
    "reranker.apdr": "strength depth smoothing",
    "reranker.fairrec": "strength depth",
    "reranker.fairco": "strength depth",
    "reranker.tfrom": "strength depth",
    "reranker.pmmf": "strength depth learning_rate momentum",
    "reranker.cpfair": "strength depth viewer_weight active_share head_share",
    "reranker.swap": "count depth",
    "study.diffusion": "title premiere_step told",
    "study.memory_ablation": "questions titles",
    "study.next_items": "users true_items distractors history_titles",
}
_ALL_IN_IF_ONE_IS = {"creator.creagent": _MEMORY, "viewer.calibrated": _CROWD}


def first_defaults(owner: str, options: type[Options]) -> dict[str, Any]:
    """`owner` is "simulation", or a role and a name such as "ranker.mf"."""
    return options().model_dump() | FIRST_DEFAULTS.get(owner, {})


def left_out(owner: str, options: type[Options], values: Mapping[str, Any]) -> set[str]:
    """The keys of `values` that stay out of the id."""
    defaults = first_defaults(owner, options)
    unchanged = {key for key, value in values.items() if value == defaults[key]}
    together = set(_ALL_IN_IF_ONE_IS.get(owner, "").split())
    if not together <= unchanged:
        unchanged -= together
    return unchanged - set(_ALWAYS_IN.get(owner, "").split())
