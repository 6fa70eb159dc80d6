"""Every condition's predictions, from what the language model answered and from regressions."""

from collections.abc import Sequence

from pipeline.people.plan import Inquiry
from pipeline.people.prediction.baselines import fitted, majority
from pipeline.people.prediction.combined import combined
from pipeline.people.prediction.people import Prediction
from pipeline.people.prediction.scales import predicted_scores
from pipeline.simulation.threads import one_thread


def all_predictions(inquiry: Inquiry, asked: Sequence[Prediction]) -> list[Prediction]:
    """`majority` is always among them, since every other condition is compared with it."""
    population, conditions = inquiry.population, inquiry.settings.conditions
    asked = [*asked, *predicted_scores(population.questions, asked)]
    predictions = [*asked, *majority(population)]
    if "fitted" in conditions:
        import sklearn.linear_model  # noqa: F401 (the limit holds only for what is loaded)

        with one_thread():
            fits = list(fitted(population, inquiry.design.seed))
        predictions += fits
        if "combined" in conditions:
            direct = [row for row in asked if row.condition == "direct"]
            predictions += combined(population, direct, fits, inquiry.design.seed)
    return predictions
