"""How the report speaks of each study, and which of its metrics it shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class StudyWords:
    title: str
    about: str
    reference: str
    outcomes: Mapping[str, str]  # the label of each
    curves: Mapping[str, tuple[str, bool]] = field(default_factory=dict)  # a title; is it a share?
    dots: tuple[str, ...] = ()  # outcomes to draw, where there are no steps to draw


STUDY_WORDS = {
    "cocoon": StudyWords(
        "The information cocoon",
        "Entropy is that of the genres in one slate. Satisfaction is watches per item shown. The "
        "end is the last tenth of the measured steps, and change is from the first tenth.",
        "With 50 RecAgent viewers, entropy ended 8.5% below its peak. Swapping items and adding "
        "friends both raised it, and swapping lowered satisfaction.",
        {
            "slate_entropy_at_end": "Final entropy",
            "entropy_change": "Relative change",
            "satisfaction_at_end": "Final satisfaction",
        },
        {
            "slate_entropy": ("Slate entropy, in bits", False),
            "satisfaction": ("Satisfaction", True),
        },
    ),
    "conformity": StudyWords(
        "Conformity",
        "Every viewer scores one item from 1 to 10 at each step, after hearing its contacts' last "
        "scores. Only a spread that falls further than it does without contacts is conformity.",
        "RecAgent's scores converged, and viewers with more friends changed more often. It had no "
        "control.",
        {
            "spread_at_end": "Final spread",
            "spread_change": "Change in spread",
            "mean_change_rate": "Rate of changing",
            "change_per_contact": "Rate added per contact",
        },
        {
            "score_spread": ("Standard deviation of scores", False),
            "change_share": ("Viewers who changed their score", True),
        },
    ),
    "diffusion": StudyWords(
        "Diffusion of a premiere",
        "A viewer is reached once a message names the premiere, and informed if it says that it "
        "knows and its memory bears that out. A yes without such a memory is invented. Attendance "
        "is among those whom another viewer told.",
        "Among 25 Generative Agents, two facts spread from 4% to 32% and 48% in two days, and 5 of "
        "the 12 who were invited came.",
        {
            "reached_at_end": "Reached",
            "informed_at_end": "Informed",
            "invented_at_end": "Invented",
            "attendance": "Attendance",
            "audience": "Share who came",
            "tie_density_at_end": "Tie density",
        },
        {
            "reached": ("Viewers reached", True),
            "informed": ("Viewers informed", True),
            "invented": ("Viewers who invent a yes", True),
            "tie_density": ("Pairs of viewers with a tie", True),
        },
    ),
    "memory_ablation": StudyWords(
        "The memory ablation",
        "Viewers are asked which title they watched. Recall is the share of right answers where "
        "one was; an answer is invented if it names a title where none was. Remembered and "
        "retrieved say whether the true title was in memory, and in the prompt.",
        "People rated Generative Agents less believable with each of reflection, planning and "
        "memory removed. That paper did not score answers against a log.",
        {
            "recall": "Recall",
            "invented": "Invented",
            "remembered": "Remembered",
            "retrieved": "Retrieved",
        },
        dots=("recall", "invented", "retrieved"),
    ),
    "next_items": StudyWords(
        "Picking a user's next items",
        "An agent that knows only a real user's earlier history picks its last items from among "
        "distractors. Each seed draws other users and distractors.",
        "RecAgent ran this test on films, with a far larger model, so its figures do not compare.",
        {
            "accuracy": "LLM",
            "calibrated_accuracy": "Calibrated",
            "popularity_accuracy": "Popularity",
            "chance": "Chance",
            "gain_over_chance": "LLM minus chance",
            "gain_over_calibrated": "LLM minus calibrated",
        },
        dots=("accuracy", "calibrated_accuracy", "popularity_accuracy", "chance"),
    ),
}
