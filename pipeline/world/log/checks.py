"""The gate on what an impression log measured."""

from pipeline.gates.check import Check
from pipeline.gates.rules import Rule, measure, validate, within, zero
from pipeline.storage.database import Connection


def check_log_fit(connection: Connection) -> list[Check]:
    return validate(
        measure(connection, "log_fit"),
        Rule(
            "the log's measures are finite",
            zero("broken"),
            "{broken} of the numbers fitted to the impression log are not finite.",
            "Check its clicked, position and watch_seconds in clean.impressions.",
        ),
        Rule(
            "the log gives a position curve",
            within("slots", low=1),
            "The impression log has no positions, or too few clicks, for a position curve.",
            "The default curve stands in.",
            "warning",
        ),
        Rule(
            "position is measured in a random arm",
            zero("confounded"),
            "The impression log has no random arm with 100 clicks, so its position curve is still "
            "confounded with relevance, and probably too steep.",
            "If an arm was in a random order, name it in random_arms under [impressions].",
            "warning",
        ),
        Rule(
            "the log is long enough to fit and test the viewer",
            within("scored", low=1),
            "The impression log is too short to test the viewer on a later period.",
            "With very few clicks, viewers are fitted to the interactions alone.",
            "warning",
        ),
        Rule(
            "the viewer predicts held-out clicks as well as the baselines",
            zero("beaten"),
            "On the log's last fifth, a baseline predicts clicks better than the fitted viewer.",
            "See eval.click_prediction.",
            "warning",
        ),
    )
