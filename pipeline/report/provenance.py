"""The settings and versions that a reader needs to repeat the results."""

import platform
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any, Self

from pipeline.settings.model import Settings
from pipeline.settings.scenario import as_shown
from pipeline.simulation.engine.simulation import ENGINE_VERSION

_LIBRARIES = (
    *("numpy", "scipy", "numba", "scikit-learn", "duckdb", "dbt-core", "dagster", "litellm"),
    *("torch", "transformers", "altair", "vl-convert-python"),
)
# These change no result, or are given for each scenario. With the salt, a reader of the paper
# could tell which commenter is which viewer.
_LEFT_OUT: Any = {
    **dict.fromkeys(["collect", "execution", "automation", "history"], True),
    **dict.fromkeys(["llm", "simulation", "scenarios"], True),
    "clean": {"salt"},
}


@dataclass(frozen=True)
class Provenance:
    settings: dict[str, Any]
    versions: dict[str, str]

    @classmethod
    def of(
        cls, settings: Settings, *, is_demo: bool, without_temperature: Collection[str] = ()
    ) -> Self:
        """`without_temperature` has the labels of the models that were not sent one."""
        resolved = settings.model_dump(mode="json", exclude=_LEFT_OUT)
        resolved["source"] = "demo" if is_demo else "raw"
        if not is_demo:
            del resolved["demo"]
        resolved["llm"] = settings.llm.answer_settings()
        resolved["scenarios"] = {
            name: as_shown(scenario.deciding_settings())
            | {
                "simulation.seeds": scenario.simulation.seeds,
                "compare_with": settings.baseline_of(name) or False,
            }
            for name, scenario in settings.scenarios.items()
        }
        if settings.llm.label in without_temperature:
            resolved["llm"]["temperature"] = None
        for name, scenario in settings.scenarios.items():
            if scenario.needs_llm and scenario.llm.label in without_temperature:
                resolved["scenarios"][name]["llm.temperature"] = None
        versions = {
            "creatorsim": version("creatorsim"),
            "engine": str(ENGINE_VERSION),
            "python": platform.python_version(),
        }
        for library in _LIBRARIES:
            with suppress(PackageNotFoundError):  # an extra that is not installed
                versions[library] = version(library)
        return cls(resolved, versions)
