"""The options of `mf` and `content`."""

from typing import Annotated, Literal

from pydantic import Field

from pipeline.settings.options import Options

Dimensions = Annotated[int, Field(ge=1, description="The length of each learnt vector.")]
Regularisation = Annotated[
    float, Field(ge=0, description="A vector shrinks by this times the learning rate at each use.")
]
Negatives = Annotated[
    int, Field(ge=1, description="Negatives for each real interaction in a pass.")
]


class FactorOptions(Options):
    """With the defaults from tests/benchmarks/tune_mf.py: the cheapest within 0.002 of the best."""

    objective: Literal["clicks", "watch_time"] = Field(
        default="clicks",
        description='`"watch_time"` ranks by the seconds that an impression is expected to earn.',
    )
    dimensions: Dimensions = 16
    learning_rate: float = Field(
        default=0.02, gt=0, le=1, description="The size of a gradient step."
    )
    regularisation: Regularisation = 0.003
    negatives: Negatives = 1
    first_epochs: int = Field(default=10, ge=1, description="Passes over the data at step 1.")
    epochs: int = Field(default=1, ge=1, description="Passes at each later fit.")
    exploration: float = Field(
        default=0.25,
        ge=0,
        le=10,
        description="With a cold start, how much of its doubt about an item is drawn into a "
        "score. 0 always ranks by its best guess.",
    )


class MfOptions(FactorOptions):
    """With the paper world's defaults."""

    dimensions: Dimensions = 64
    regularisation: Regularisation = 0.02
    negatives: Negatives = 4
    cold_start: bool = Field(
        default=False,
        description="Also learn each item's pull and the effect of age, after every step.",
    )
