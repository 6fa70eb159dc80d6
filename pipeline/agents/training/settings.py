"""The `[adapters.NAME]` and `[distillation]` tables."""

from pydantic import Field

from pipeline.settings.options import Options


class AdapterSettings(Options):
    scenario: str = Field(
        min_length=1,
        description="The `creagent` scenario whose world, model and creator options it trains in.",
    )
    rounds: int = Field(
        default=10, ge=1, le=10_000, description="Runs of that scenario, each followed by training."
    )
    epochs: int = Field(
        default=4, ge=1, description="Passes over the kept decisions in each round."
    )
    rank: int = Field(default=8, ge=1, le=256, description="The LoRA rank.")
    learning_rate: float = Field(
        default=1e-3,
        gt=0,
        le=1,
        description="Adam's step size. Lower it if `kl` leaps between rounds.",
    )
    clip: float = Field(
        default=0.2,
        gt=0,
        lt=1,
        description="How far from 1 a probability ratio may go and still gain.",
    )
    kl_penalty: float = Field(
        default=0.05, ge=0, description="The weight of the KL divergence from the base model."
    )
    replay_size: int = Field(
        default=1024, ge=2, description="How many of the newest decisions are kept for training."
    )


class DistillationSettings(Options):
    fit_seeds: int = Field(
        default=1, ge=1, description="How many of the teacher's first seeds are fitted."
    )
    min_agreement: float = Field(
        default=0.6,
        ge=0,
        le=1,
        description="The least held-out agreement with the teacher that passes.",
    )
