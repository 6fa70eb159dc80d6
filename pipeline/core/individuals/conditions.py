"""The ways of predicting a person's answers."""

# In the order in which they are shown.
CONDITIONS = (
    *("full", "summary", "partial", "persona", "demographics", "other_person"),
    *("fitted", "majority"),
)
WITHOUT_LLM = ("majority", "fitted")
