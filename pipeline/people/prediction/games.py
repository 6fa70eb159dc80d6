"""The five economic games of Park et al., in our own words. A move is a number."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Game:
    wording: str  # {high} is the top of the move's range
    ends: tuple[str, str]  # what the least and the greatest move mean
    high: float = 100.0


GAMES = {
    "dictator": Game(
        "You get {high} tokens, worth real money. A stranger gets none, has no say and will never "
        "know who you are. How many do you give to the stranger?",
        ("none", "all"),
    ),
    "trust_sender": Game(
        "You get {high} tokens, worth real money. Any that you send to a stranger are tripled, and "
        "the stranger then sends back as many as they like, or none. How many do you send?",
        ("none", "all"),
    ),
    "trust_returner": Game(
        "A stranger got some money and chose to send you part of it, which was tripled on the way. "
        "You may keep it all, and will never meet. How much of what you got do you send back?",
        ("none", "all"),
    ),
    "public_goods": Game(
        "You and three strangers each get {high} tokens, worth real money. All that the four of "
        "you put into a common pot is doubled and shared equally. How many do you put in?",
        ("none", "all"),
    ),
    "prisoners_dilemma": Game(
        "You and a stranger each choose once, unseen, to cooperate or to defect. If both "
        "cooperate, each earns $6. If both defect, each earns $4. If only one defects, that one "
        "earns $8 and the other $2. What do you do?",
        ("defect", "cooperate"),
        high=1.0,
    ),
}
