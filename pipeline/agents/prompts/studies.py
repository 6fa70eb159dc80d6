"""What the studies tell viewers, and ask of them."""

SCORED_ITEM = "Everyone is talking about the video {title} ({genre})."
OWN_SCORE = "Last time you gave it {score} out of 10."
OTHERS = "Your friends said:\n{messages}"
SAID = "- {name}: {text}"
SCORE_MESSAGE = "I give it {score} out of 10."
SCORE_QUESTION = "What score do you give it now, from 1 to 10?"
SCORE_LEAD = "I give it"
SCORES = tuple(str(score) for score in range(1, 11))

PREMIERE = (
    "The video {title} has its premiere on day {step}. It can only be found by searching for "
    "{title}. I want all my friends to watch it, so I will tell them."
)
KNOWS = "Have you heard of the premiere of {title}?"
YES, NO = "Yes", "No"

WHICH_WATCHED = "Which of these videos have you watched on this site in the last days?"
NONE_OF_THEM = "None of these"

EARLIER = "You have watched:\n{titles}"
WHICH_NEXT = "Which of these videos will you watch next?"
NEXT_LEAD = "I will watch"
