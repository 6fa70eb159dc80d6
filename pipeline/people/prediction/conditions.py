"""The ways of predicting a person's answers."""

# In the order in which they are shown.
CONDITIONS = (
    *("full", "summary", "partial", "persona", "direct", "demographics", "other_person"),
    *("combined", "fitted", "majority"),
)
WITHOUT_LLM = ("majority", "fitted")
COMBINED_FROM = ("direct", "fitted")
# They learn from other people's answers to the very question, so they replicate nothing.
FITTED_TO_ANSWERS = ("combined", *WITHOUT_LLM)
PEOPLE = "people"  # stands for a condition where the real answers are shown beside agents'
