"""What a scenario with a `rollout` must be, for it to be tried on some viewers."""

from pipeline.settings.scenario import Scenario

# Creators, viewers and the world are shared by both arms, so a test cannot change them.
_BY_VIEWER = ("ranker", "reranker", "fork_")


def require_sound_rollout(place: str, candidate: Scenario, baseline: Scenario | None) -> None:
    if baseline is None:
        raise ValueError(
            f"{place}.rollout: a test needs a baseline for its control arm. Put today's platform "
            "first, or name it in compare_with"
        )
    if baseline.from_test:
        raise ValueError(f"{place}.rollout: its baseline has from_test, and cannot be a control")
    if candidate.study:
        raise ValueError(f"{place}.rollout: a study cannot be tried on some viewers")
    ours, theirs = candidate.deciding_settings(), baseline.deciding_settings()
    for key in sorted(ours | theirs):
        if not key.startswith(_BY_VIEWER) and ours.get(key) != theirs.get(key):
            raise ValueError(
                f"{place}.rollout: its {key} is not that of its baseline, "
                f"'{candidate.compare_with}'. Only a ranker or a re-ranker can serve some viewers "
                "and not others"
            )
    steps = candidate.rollout_steps
    if (baseline.fork_at or 0) > steps.start:
        raise ValueError(
            f"{place}.rollout: its baseline forks at step {baseline.fork_at}, after the test "
            f"begins at {steps.start}"
        )
    if "rollout_days" in candidate.model_fields_set and len(steps) < candidate.rollout_days:
        raise ValueError(
            f"{place}.rollout_days: only {len(steps)} steps are left from step {steps.start}, when "
            "the test begins. Lower it, or raise steps"
        )
