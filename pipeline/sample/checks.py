"""The gate after sampling."""

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, measure, validate, within, zero
from pipeline.sample.settings import SampleSettings
from pipeline.storage.database import Connection


def check_sample(connection: Connection, settings: SampleSettings) -> list[Check]:
    funnel = validate(
        measure(connection, "sample_funnel"),
        Rule(
            "the sample is not empty",
            within("remaining", low=1),
            "The sample is empty: {setting} = {value} leaves no {unit}.",
            "Loosen it under [sample], or add data.",
        ),
    )
    return funnel + validate(
        measure(connection, "sample_tables"),
        Rule(
            "every user has enough interactions",
            within("fewest_interactions", low=settings.min_interactions_per_user),
            "A sampled user has only {fewest_interactions} interactions.",
            REBUILD,
        ),
        Rule(
            "no creator has too many items",
            within("most_items", high=settings.items_per_creator),
            "A sampled creator has {most_items} items.",
            REBUILD,
        ),
        Rule(
            "users are within their cap",
            within("users", high=settings.max_users),
            "The sample has {users} users.",
            REBUILD,
        ),
        Rule(
            "creators are within their cap",
            within("creators", high=settings.max_creators),
            "The sample has {creators} creators.",
            REBUILD,
        ),
        Rule(
            "every creator has a rate",
            zero("without_rate"),
            "{without_rate} creators have neither upload times nor a creation rate.",
            "Add their videos' published_at.",
        ),
        Rule(
            "users touch at most half of the items",
            within("density", high=0.5),
            "The mean user interacted with {density:.0%} of the sample's items.",
            "That leaves little to learn tastes from; add videos.",
            "warning",
        ),
        Rule(
            "there is more than one genre",
            within("genres", low=2),
            "The sample has one genre.",
            "Creators cannot explore, and every diversity is 0; add other channels.",
            "warning",
        ),
    )
