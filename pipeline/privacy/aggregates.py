"""The tables that are known to be aggregates. Any other counts as individual."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Aggregate:
    labels: str  # the columns that name a row; they are all that a suppressed one keeps
    people: str | None  # SQL for how many stand behind row `t`; None if it describes nobody
    parts_of: str | None = None  # rows that share these columns add up to a total that is known
    total: str = "0"  # SQL for the people in that total, if some of them may be in no row
    withheld: tuple[str, ...] = ()  # columns that would give away the size of a suppressed group
    reads: str | None = None  # another aggregate, which `people` sees as exported, named `shown`


def _scenario(column: str = "scenario") -> str:
    return f"coalesce((select people from scenario_sizes s where s.scenario = t.{column}), 0)"


def _study(column: str = "scenario") -> str:
    """Where a model plays some of the viewers, a study is of those."""
    played = f"""(
        select min(played) from (
            select count(distinct agent_id) filter (role = 'viewer') as played
            from sim.runs r left join sim.agents using (run_id)
            where r.scenario = t.{column} and r.is_current and r.viewer = 'recagent'
            group by run_id
        )
    )"""
    return _least(_scenario(column), played)


def _least(*sizes: str) -> str:
    return f"least({', '.join(sizes)})"


_SCENARIO = _scenario()
_PAIR = _least(_SCENARIO, _scenario("baseline"))
_OWN_BASELINE = """(
    select people from scenario_sizes s join sim.scenarios own on own.baseline = s.scenario
    where own.scenario = t.scenario
)"""
_GENRE = """coalesce(
    (select people from genre_sizes g where g.scenario = t.scenario and g.genre = t.genre), 0
)"""
_REAL_GENRE = (
    "(select count(distinct creator_id) from small_youtube.items i where i.genre = t.genre)"
)
_FANS = "nullif(round(real_share * (select count(*) from small_youtube.users)), 0)"
_SAMPLED_USERS = "(select count(*) from small_youtube.users)"
_REAL_CREATORS = "(select count(*) from small_youtube.creators)"
# Between two points of a Lorenz curve lies the exposure of the creators between them. So only
# every so many of its 50 points count, and none that is too near the top.
_STRIDE = f"ceil(50 * getvariable('min_group') / nullif({_SCENARIO}, 0))"
_POINT = "round(50 * creator_share)"
_SPACED = f"{_POINT} = 50 or ({_POINT} % {_STRIDE} = 0 and {_POINT} + {_STRIDE} <= 50)"
_STUDIES = ("cocoon", "conformity", "diffusion", "memory_ablation", "next_items")
_SCORED = """(
    select people from eval.individual_fidelity f
    where f.source = t.source and f.condition = t.condition
)"""
# With one end's score, the difference would give the other's.
_ENDS_ARE_SHOWN = """(
    select count(*) = if(t.best_subgroup = t.worst_subgroup, 1, 2) from shown s
    where s.source = t.source and s.condition = t.condition and s.attribute = t.attribute
        and s.subgroup in (t.best_subgroup, t.worst_subgroup)
)"""
_SMALLER_ARM = _least("control_people", "treatment_people")

AGGREGATES = {
    "ops.status": Aggregate("", None),
    "sim.scenarios": Aggregate("", None),
    "small_youtube.funnel": Aggregate("", None),
    "eval.dataset_stats": Aggregate("dataset", _least("users", "creators")),
    "eval.long_term": Aggregate("run_id, scenario, seed, metric", _SCENARIO),
    "eval.summary": Aggregate("scenario, metric", _SCENARIO),
    "eval.comparison": Aggregate("scenario, baseline, metric", _PAIR),
    "models.world": Aggregate("parameter, source", _REAL_CREATORS),
    "eval.realism": Aggregate("scenario, fact", _SCENARIO),
    "eval.ab_test": Aggregate(
        "scenario, baseline, metric",
        _least(_PAIR, "(select min(viewers) from sim.ab_arms a where a.rollout = t.rollout)"),
    ),
    "eval.metrics": Aggregate("", None),
    "eval.period_values": Aggregate("run_id, scenario, seed, period, metric", _SCENARIO),
    "eval.period_comparison": Aggregate("scenario, baseline, metric, period", _PAIR),
    "eval.changes": Aggregate("scenario, baseline, metric, period", _PAIR),
    "eval.daily_changes": Aggregate("scenario, baseline, metric, first_day, last_day", _PAIR),
    "eval.decision": Aggregate("scenario, baseline", _PAIR),
    "eval.decision_metrics": Aggregate("scenario, metric", _least(_SCENARIO, _OWN_BASELINE)),
    "eval.sweep_choice": Aggregate(
        "sweep, baseline", _least(f"if(scenario is null, null, {_SCENARIO})", _scenario("baseline"))
    ),
    "eval.step_metrics": Aggregate("scenario, step, metric", _SCENARIO),
    "eval.creator_alignment": Aggregate("scenario", _SCENARIO),
    "eval.creator_reward": Aggregate("scenario", _SCENARIO),
    "eval.distillation_gap": Aggregate(
        "scenario, teacher, metric", _least(_SCENARIO, _scenario("teacher"))
    ),
    "eval.exploit_by_reward": Aggregate(
        "scenario, reward_level",
        _least(f"if(scenario = 'real', {_REAL_CREATORS}, {_SCENARIO})", "decisions"),
    ),
    "eval.exposure_curve": Aggregate("scenario, creator_share", f"if({_SPACED}, {_SCENARIO}, 0)"),
    "eval.group_impact": Aggregate(
        "scenario, baseline, grouped_by, label", _least("creators", _PAIR), "scenario, grouped_by"
    ),
    "eval.tenure_impact": Aggregate(
        "scenario, baseline, grouped_by, label", _least("creators", _PAIR), "scenario, grouped_by"
    ),
    "eval.genre_mix": Aggregate(
        "scenario, step, genre", _least(_GENRE, _SCENARIO), "scenario, step"
    ),
    "eval.viewer_genres": Aggregate(
        "scenario, genre", _least(_GENRE, _REAL_GENRE, _FANS, _SCENARIO), "scenario"
    ),
    "eval.viewer_alignment": Aggregate("viewer_model, model, scenario, m", "users"),
    "eval.offline": Aggregate("scenario, ranker, metric, k", "users"),
    "eval.tipping_points": Aggregate("scenario, baseline, metric, margin, parameter", _PAIR),
    "eval.interval_shares": Aggregate("scenario, baseline, metric, source", _PAIR),
    "eval.track_record": Aggregate(
        "test, metric", f"if(scenario is null, {_REAL_CREATORS}, {_SCENARIO})"
    ),
    "eval.replay": Aggregate("scenario", "viewers"),
    "eval.logged_likeness": Aggregate("scenario, fact", "viewers"),
    "eval.genre_backtest": Aggregate("scenario", "creators"),
    "eval.click_prediction": Aggregate("model", "viewers"),
    "eval.click_calibration": Aggregate("model, tenth", "viewers", "model"),
    "models.position_effect": Aggregate("position", _SAMPLED_USERS),
    "models.log_measures": Aggregate("parameter", _SAMPLED_USERS),
    "eval.supply_backtest": Aggregate("forecaster, cutoff", "creators"),
    "eval.supply_calibration": Aggregate("forecaster, chance_from", "creators", "forecaster"),
    "eval.supply_totals": Aggregate("cutoff, fact", "creators"),
    "eval.next_genre": Aggregate("predictor", "creators"),
    **{
        f"eval.{study}": Aggregate("run_id, scenario, seed, step, metric", _study())
        for study in _STUDIES
    },
    "eval.study_summary": Aggregate("study, scenario, step, metric", _study()),
    "eval.study_comparison": Aggregate(
        "study, scenario, baseline, metric", _least(_study(), _study("baseline"))
    ),
    "eval.individual_fidelity": Aggregate("source, condition", "people"),
    "eval.individual_comparison": Aggregate("source, condition, baseline", "people"),
    # A subgroup's name is no label: it may be one person's answer.
    "eval.subgroup_fidelity": Aggregate(
        "source, condition, attribute", "people", "source, condition, attribute", _SCORED
    ),
    "eval.parity": Aggregate(
        "source, condition, attribute, metric",
        f"if({_ENDS_ARE_SHOWN}, people, 0)",
        withheld=("people", "fewest_people"),
        reads="eval.subgroup_fidelity",
    ),
    "eval.construct_fidelity": Aggregate(
        "question, condition", _least("people", "nullif(retest_people, 0)")
    ),
    "eval.construct_comparison": Aggregate("condition, baseline", "people"),
    "eval.experiment_effects": Aggregate("experiment, condition", _SMALLER_ARM),
    # With no effect defined, it is only a count of experiments.
    "eval.experiment_replication": Aggregate(
        "condition", "coalesce(fewest_people, getvariable('min_group'))"
    ),
    "eval.predicted_effects": Aggregate(
        "experiment, condition, attribute", _SMALLER_ARM, "experiment, condition, attribute"
    ),
}
