"""Trains an adapter on simulated reward. Importing this loads neither torch nor peft."""

from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean

from pipeline.agents.creators.creagent import CreAgent
from pipeline.agents.creators.experience import Experience, Recorder
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.agents.training.settings import AdapterSettings
from pipeline.errors import InputError
from pipeline.llm.adapters import require_adaptable
from pipeline.llm.settings import LlmSettings
from pipeline.simulation.creators.protocol import CreatorPolicy
from pipeline.simulation.engine.events import Step
from pipeline.simulation.streams import Streams

# Part of every adapter's id. Raise it with any change that alters the trained weights.
TUNING_VERSION = 1
FIRST_SEED = 1_000_000  # far above any seed that a scenario is evaluated on


def train_adapter(
    llm: LlmSettings,
    settings: AdapterSettings,
    creator_options: CreAgent.Options,
    simulate: Callable[[CreatorPolicy, int], Iterable[Step]],
    folder: Path,
    report: Callable[[str], None],
    wording: Wording = OURS,
) -> list[dict[str, float]]:
    """Each round is one run under a new seed, then PPO on the replay buffer.

    Writes the adapter into `folder`, and returns a row for each round.
    """
    require_adaptable(llm)
    from pipeline.llm.embedded.ppo import Learner

    learner = Learner(llm, settings)
    replay: deque[Experience] = deque(maxlen=settings.replay_size)
    rows: list[dict[str, float]] = []
    for number, seed in enumerate(range(FIRST_SEED, FIRST_SEED + settings.rounds), start=1):
        recorder = Recorder(creator_options, learner, wording)
        fresh = recorder.experiences(simulate(recorder, seed))
        if not fresh:
            raise InputError(
                f"No creator in scenario '{settings.scenario}' had a choice of genre in round "
                f"{number}, so there is nothing to train on. Give it more creators or steps."
            )
        replay.extend(fresh)
        fit = learner.learn(list(replay), Streams(seed).stream("minibatches"))
        mean_utility = fmean(experience.utility for experience in fresh)
        rows.append(
            {
                "round": number,
                "decisions": len(fresh),
                "mean_utility": mean_utility,
                "kl": fit.kl,
                "loss": fit.loss,
            }
        )
        report(
            f"round {number} of {settings.rounds}: {len(fresh)} decisions, "
            f"mean utility {mean_utility:.2f}, KL {fit.kl:.3f}"
        )
    learner.save(folder)
    return rows
