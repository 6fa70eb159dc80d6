"""The subjects of the pipeline. Each comes after those that it reads.

A subject is a folder. Its `stage.py` declares `STAGE`, and its `assets.py` has its Dagster assets.
It may describe its tables in a `tables.yml`.
"""

SUBJECTS = [
    "pipeline.ingest",
    "pipeline.world.forecast",
    "pipeline.sample",
    "pipeline.world.log",
    "pipeline.people",
    "pipeline.world",
    "pipeline.past_tests",
    "pipeline.profiles",
    "pipeline.agents.training",
    "pipeline.simulation.runs",
    "pipeline.evaluation",
]
