"""What is asked on behalf of any agent's memory, be it a viewer's or a creator's."""

from pipeline.agents.language import Blank

MEMORY_LENGTH = 280
SHORT_WORDS = 30  # an observation of up to this many is kept in its own words

PLAN = "Your plan: {plan}"
TODAY = "For today: {today}"
MEMORIES = "You remember:\n{memories}"
MEMORY = "- Day {step}: {text}"
NUMBERED = "{number}. {text}"
DAY = "It is day {step}."

OBSERVED = "Something from your day: {text}"
GIST = Blank(
    "gist",
    max_words=22,
    question="Put it in one short sentence, and keep its names.",
    lead="In short, I",
)
IMPORTANCE = Blank(
    "importance",
    options=tuple(str(level) for level in range(1, 11)),
    question="How much is it worth remembering, from 1 (routine) to 10 (unforgettable)?",
    lead="Its worth is",
)

REPEATED = "These things keep coming back:\n{memories}"
INSIGHT = Blank(
    "insight",
    max_words=20,
    question="In one short sentence, what does this show about you?",
    lead="It shows that I",
)

LATELY = "Lately:\n{memories}"
QUESTION_NAME = "question_{number}"
FIRST_QUESTION = "Ask one short question about yourself that all this could answer."
NEXT_QUESTION = "Ask another, on a different matter."
QUESTION_LEAD = "What"
QUESTION_WORDS = 14
EVIDENCE = "You wonder: {question}\nWhat you know:\n{memories}"
CITATIONS = {
    "evidence": "Which numbered line supports that best?",
    "more_evidence": "Which numbered line supports it too?",
}
CITATION_LEAD = "Line"

COARSE = Blank(
    "plan",
    max_words=20,
    question="In one short sentence, what is your plan for the next few days?",
    lead="I plan to",
)
REFINED = Blank(
    "today",
    max_words=14,
    question="In one short sentence, what will you do about it today?",
    lead="Today I will",
)
NEWS = "Since you made your plan, this happened: {text}"
RECONSIDER = "What will you do about your plan?"
KEEP_PLAN = "keep my plan"
CHANGE_PLAN = "change my plan"
RECONSIDER_LEAD = "I will"

INTERVIEWED = "Someone asks you: {question}"
ANSWER = Blank("answer", max_words=50, question="Answer in your own words.", lead="I")
