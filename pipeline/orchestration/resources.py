"""How assets reach the project, and how a stage's words and failures reach Dagster."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import dagster as dg
import duckdb
from pydantic import Field

from pipeline.errors import CreatorsimError
from pipeline.orchestration.alerts import alerting_on_failure
from pipeline.orchestration.instance import claim
from pipeline.storage.disk import spare_room
from pipeline.storage.project import Project

COMMAND = "creatorsim/command"  # a tag that the runs of one `creatorsim run` share


class CreatorsimResource(dg.ConfigurableResource):  # type: ignore[type-arg]
    """The data folder, and a settings file if it is not the folder's own."""

    data: str
    config: str | None = None
    listed_stages: list[str] = Field(description="The stages that have assets.")

    def open(self) -> Project:
        """Read afresh, so that a long-lived daemon sees edited settings."""
        return Project.open(Path(self.data), Path(self.config) if self.config else None)

    @contextmanager
    def working(self, context: dg.AssetExecutionContext) -> Iterator[Project]:
        """The project, locked. Its log goes to the run's, and its errors lose their tracebacks."""
        logger, handler = logging.getLogger("pipeline"), _ToDagster(context.log)
        logger.setLevel(logging.DEBUG)
        logger.propagate = False  # Dagster prints its own copy
        logger.addHandler(handler)
        # The runs of one command or backfill share a budget.
        tags = context.run.tags
        invocation = tags.get(COMMAND) or tags.get("dagster/backfill") or context.run.run_id
        try:
            with alerting_on_failure(Path(self.data)):
                project = replace(self.open(), invocation=invocation)
                claim(context.instance, project.folder, context.run.run_id)
                with project.folder.lock(), spare_room(project.folder.work):
                    yield project
        except (CreatorsimError, OSError, duckdb.IOException, duckdb.OutOfMemoryException) as error:
            exit_code = getattr(error, "exit_code", 1)
            raise dg.Failure(str(error), {"exit_code": exit_code}, allow_retries=False) from None
        finally:
            logger.removeHandler(handler)


class _ToDagster(logging.Handler):
    def __init__(self, log: logging.Logger) -> None:
        super().__init__()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        # The instance keeps no DEBUG lines, and ours are the tracebacks of failed runs.
        self._log.log(max(record.levelno, logging.INFO), "%s", self.format(record))
