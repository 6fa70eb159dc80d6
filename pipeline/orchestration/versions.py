"""What each stage and simulation should now be built from.

This is the one account of the inputs. Dagster takes a version as an asset's code version, and the
sensor and the freshness check compare it with the published one. It is known before anything runs.
"""

from collections.abc import Callable
from functools import cache, partial

from pipeline.errors import CreatorsimError
from pipeline.orchestration.graph import STAGES, files_read, inputs_of
from pipeline.orchestration.receipts import settings_key
from pipeline.simulation.runs import plugin_files
from pipeline.simulation.runs.plan import plugin_fingerprints
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.project import Project
from pipeline.storage.tables import PUBLISH


class Versions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.of, self._of_scenario = cache(self._stage), cache(self._scenario)
        self._plugins = cache(partial(plugin_fingerprints, project))

    def partition_keys(self) -> dict[str, str]:
        """Dagster's key for each scenario and seed, such as `mf/seed-0@3fa9c1`.

        It ends in the version of that scenario alone. So an edit gives the scenario new partitions
        and leaves the others as they are, and undoing it brings the old ones back.
        """
        partitions = self._project.settings.partitions()
        return {
            run: f"{run}@{self._of_scenario(name)[:6]}" for run, (name, _) in partitions.items()
        }

    def of_inputs(self, name: str) -> str:
        return fingerprint([self.of(source) for source in inputs_of(name, self._project.settings)])

    def _stage(self, name: str) -> str:
        if name == PUBLISH:
            return fingerprint([self.of(stage) for stage in STAGES])
        return fingerprint(
            settings_key(STAGES[name], self._project),
            _or_its_fault(partial(files_read, STAGES[name], self._project)),
            self.of_inputs(name),
            name == "simulate" and self.partition_keys(),
        )

    def _scenario(self, name: str) -> str:
        project, scenario = self._project, self._project.settings.scenarios[name]

        def plugins() -> object:
            files = {
                plugin_files.label(project, file): file.stat().st_mtime_ns
                for file in plugin_files.files_read(project, scenario)
            }
            return [[self._plugins()[plugin] for plugin in sorted(scenario.plugins)], files]

        return fingerprint(
            scenario.deciding_settings(),
            scenario.plugins and _or_its_fault(plugins),
            project.settings.past_tests.get(scenario.from_test or ""),
            scenario.fork_from and self._of_scenario(scenario.fork_from),
        )


def _or_its_fault(read: Callable[[], object]) -> object:
    """A plug-in that cannot be loaded stops its own stage, and not the definitions."""
    try:
        return read()
    except CreatorsimError as error:
        return str(error)
