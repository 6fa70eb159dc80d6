"""The options that every network takes. Reading them imports no torch."""

from pydantic import Field

from pipeline.settings.options import Options


class NeuralOptions(Options):
    dimensions: int = Field(default=32, ge=1, description="The length of each vector.")
    learning_rate: float = Field(default=0.003, gt=0, le=1, description="Adam's step size.")
    regularisation: float = Field(
        default=0.1,
        ge=0,
        description="A vector shrinks by this times the learning rate at each use.",
    )
    negatives: int = Field(
        default=1, ge=1, description="Negatives for each real interaction in a pass."
    )
    batch_size: int = Field(default=512, ge=1, description="Examples in a gradient step.")
    first_epochs: float = Field(default=5.0, gt=0, description="Passes over the data at step 1.")
    epochs: float = Field(
        default=0.5, gt=0, description="Passes at each later fit. A fraction takes a random share."
    )
