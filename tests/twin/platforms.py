"""The invented platforms' parameters. Spreads are standard deviations of a click's utility."""

from dataclasses import dataclass, field, replace

from tests.twin.policies import Policy


@dataclass(frozen=True)
class Responses:
    """Elasticities, named as creatorsim's settings are."""

    reward_response: float = 0.0
    exit_response: float = 0.0
    entry_response: float = 0.0
    viewer_response: float = 0.0
    churn_response: float = 0.0


@dataclass(frozen=True)
class Spec:
    seed: int
    logger: Policy = field(default_factory=Policy)
    log_days: int = 14
    comment_share: float = 0.0  # of clicks; with none, the platform exports only a log
    slate_size: int = 5
    max_item_age: int = 30

    creators: int = 150  # at the start
    upload_rate: float = 0.09  # the median creator's daily probability
    arrivals: float = 0.3  # creators a day
    exit_hazard: float = 0.001  # a veteran's; a beginner's is up to six times that
    viewers: int = 600
    visit_rate: float = 0.3
    churn_hazard: float = 0.0  # as many viewers arrive as would leave
    responses: Responses = field(default_factory=Responses)

    click_rate: float = 0.1  # under the logger
    link: str = "logit"  # or "probit", or "cloglog"
    position_power: float = 0.5
    position_decay: float = 1.0  # a factor for each slot
    stop_after_click: float = 0.0  # a cascade
    crowding: float = 0.0  # a slate's items compete for the same time
    age_power: float = 0.5
    age_slope: float = 0.0  # for each day
    evergreen: float = 0.0  # the spread, in logs, of how fast items age
    length_aversion: float = 0.1

    creator_spread: float = 0.6
    item_spread: float = 0.5
    heavy_tails: bool = False
    viewer_spread: float = 0.5
    genre_taste: float = 0.6
    creator_taste: float = 0.5
    content_taste: float = 0.0
    taste_clusters: int = 0
    boredom: float = 0.0  # for each item of the genre above it in the slate
    fatigue: float = 0.0  # for each recent watch of the creator
    clickbait: float = -0.2  # minus the correlation of an item's pull with the share watched


# fmt: off
DEVELOPMENT = {
    "plain": Spec(1, Policy(noise=0.6), viewers=400, creators=110, click_rate=0.15, content_taste=0.8),
    "greedy": Spec(
        2, Policy(noise=0.1, popular=0.15, fresh=0.3), log_days=100, comment_share=0.3,
        creator_spread=1.2, item_spread=0.8, click_rate=0.3, clickbait=0.7,
    ),
    "sparse": Spec(
        3, Policy(noise=0.4), log_days=100, slate_size=50, viewers=600, visit_rate=0.2, creators=200,
        upload_rate=0.12, click_rate=0.004, position_power=0.7, creator_spread=0.9, age_power=0.7,
    ),
    "cascade": Spec(
        4, Policy(noise=0.2, personal=0.6, fresh=0.8), viewers=1200, visit_rate=0.12, slate_size=10,
        click_rate=0.06, stop_after_click=0.7, position_power=0.0, position_decay=0.9, heavy_tails=True,
        age_power=0.0, age_slope=0.08, boredom=0.25, clickbait=0.6,
    ),
    "tribes": Spec(
        5, Policy(noise=0.8, personal=0.5), log_days=100, comment_share=0.25, link="probit",
        click_rate=0.2, creator_spread=0.25, item_spread=0.25, taste_clusters=5, genre_taste=0.9,
        content_taste=1.0, age_power=0.3, churn_hazard=0.002,
    ),
    "weary": Spec(
        6, Policy(noise=0.25, fresh=0.2), log_days=100, comment_share=0.5, viewers=500, slate_size=8,
        max_item_age=45, click_rate=0.08, heavy_tails=True, creator_taste=1.0, content_taste=0.5,
        fatigue=0.4, age_power=0.8,
    ),
}

# For a final measurement only. Nothing may be tuned on these.
HELD_OUT = {
    "crowded": Spec(
        7, Policy(noise=0.15, popular=0.1, personal=0.7), viewers=1000, visit_rate=0.15, slate_size=50,
        creators=250, click_rate=0.02, crowding=0.5, position_power=0.3, position_decay=0.98,
        content_taste=0.7, clickbait=0.5,
    ),
    "evergreen": Spec(
        8, Policy(noise=0.5, fresh=0.7), log_days=100, comment_share=0.3, viewers=450, max_item_age=60,
        creators=120, link="cloglog", click_rate=0.25, evergreen=0.8, creator_spread=0.4,
        item_spread=0.8, creator_taste=0.8, length_aversion=0.4,
    ),
    "one_pick": Spec(
        9, Policy(noise=0.3, personal=1.3), log_days=100, comment_share=0.6, viewers=900, visit_rate=0.2,
        link="probit", click_rate=0.09, stop_after_click=1.0, position_power=0.2, taste_clusters=3,
        creator_spread=1.0, content_taste=0.6, fatigue=0.2, churn_hazard=0.003, arrivals=0.5,
    ),
    "news": Spec(
        10, Policy(noise=1.0, fresh=0.4), viewers=1500, visit_rate=0.15, slate_size=12, max_item_age=14,
        creators=200, upload_rate=0.15, click_rate=0.01, heavy_tails=True, age_power=0.3, age_slope=0.2,
        genre_taste=1.0, creator_taste=0.2, boredom=0.15, clickbait=0.8,
    ),
}

# Its logger shuns creators with no record, but for the slots that it keeps for them.
_TURNOVER = Spec(
    11, Policy(newcomer_slots=0.4, newcomers=-4.0, fresh=0.9, noise=0.2), log_days=100, viewers=350,
    visit_rate=0.2, churn_hazard=0.001, creators=120, arrivals=1.0, exit_hazard=0.003, slate_size=8,
    max_item_age=50, position_power=0.2, age_power=0.9, click_rate=0.15, creator_spread=0.4, item_spread=0.6,
)
LONG_RUN = {
    "reverses": replace(_TURNOVER, responses=Responses(0.3, 0.7, 0.7, 0.1, 0.2)),
    "lasts": replace(_TURNOVER, seed=12, responses=Responses(0.05, 0.05, 0.0, 0.2, 0.3)),
}
# fmt: on

PLATFORMS = DEVELOPMENT | HELD_OUT | LONG_RUN
