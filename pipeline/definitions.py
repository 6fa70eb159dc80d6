"""The Dagster code location. $CREATORSIM_DATA and $CREATORSIM_CONFIG say where the project is."""

import os
from pathlib import Path

import dagster as dg

from pipeline.errors import CreatorsimError
from pipeline.orchestration.assembly import build_definitions

_config = os.environ.get("CREATORSIM_CONFIG")

try:
    defs = build_definitions(
        Path(os.environ.get("CREATORSIM_DATA") or "data"), Path(_config) if _config else None
    )
except CreatorsimError as error:  # Dagster shows its own errors first, and others below a traceback
    raise dg.DagsterInvalidDefinitionError(str(error)) from None
