"""The gate on distilled agents and adapters."""

from pipeline.gates.check import Check
from pipeline.gates.rules import Rule, measure, validate, within, zero
from pipeline.storage.database import Connection

_NOISE = 0.05  # how far below a trivial rule an agreement may lie by chance
_MORE = "Give the teacher more steps, or raise [distillation] fit_seeds."


def check_models(connection: Connection, min_agreement: float) -> list[Check]:
    """Either table may be empty: most settings name no such model."""
    checks = []
    if len(distilled := measure(connection, "distilled")):
        checks += validate(
            distilled,
            Rule(
                "there are decisions to hold out",
                zero("is_unscored"),
                "{teacher} logged {decisions} {role} decisions, too few to test a fit on.",
                _MORE,
            ),
            Rule(
                "distilled agents agree with their teacher",
                within("agreement", low=min_agreement),
                "The distilled {role} agrees with {teacher} on {agreement:.0%} of held-out "
                "decisions.",
                f"{_MORE} A model that answers at random cannot be fitted; the bar is "
                f"[distillation] min_agreement ({min_agreement}).",
            ),
            Rule(
                "distilled agents are no worse than a trivial rule",
                within("lead", low=-_NOISE),
                "The distilled {role} agrees with {teacher} on {agreement:.0%} of held-out "
                "decisions, and a trivial rule on {majority:.0%}.",
                _MORE,
            ),
            Rule(
                "distilled agents predict better than a simple model",
                zero("learnt_nothing"),
                "The distilled {role} predicts {teacher} no better than a simple model "
                "(log-loss {log_loss:.3f} against {baseline_log_loss:.3f}).",
                "It copies the teacher's rates and little else.",
                "warning",
            ),
            Rule(
                "the teacher's paces show a response to reward",
                zero("lacks_response"),
                "{teacher} has {pace_decisions:.0f} decisions on pace after a known reward, too "
                "few or too alike to fit. Its copy keeps the assumed reward_response.",
                _MORE,
                "warning",
            ),
        )
    if len(adapters := measure(connection, "adapters")):
        checks += validate(
            adapters,
            Rule(
                "adapters were trained on something, and stayed finite",
                zero("is_broken"),
                "Adapter {adapter} saw {decisions} decisions, and its last loss was {loss}.",
                "Give its scenario more steps or creators, or lower its learning rate.",
            ),
        )
    return checks
