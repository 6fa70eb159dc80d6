"""The fitted world: what the data says of uploads, appeal, interest and visits."""

from pipeline.project.project import Project
from pipeline.quality.checks import Check
from pipeline.runs.plugins import load_plugin
from pipeline.runs.revisions import current_revisions
from pipeline.settings.model import Settings


def settings_read(settings: Settings) -> object:
    first = [settings.scenarios[name] for name in settings.fitted_scenarios[:1]]
    rules = [sorted(scenario.simulation.model_fields_set - {"seeds"}) for scenario in first]
    today = [scenario.without_models().deciding_settings() for scenario in first]
    return [settings.fitted_scenarios[:1], today, rules, settings.targets]


def files_read(project: Project) -> object:
    first = [project.settings.scenarios[name] for name in project.settings.fitted_scenarios[:1]]
    names = [name for scenario in first for name in scenario.plugins]
    return [load_plugin(name, project.config_folder).fingerprint for name in names]


def revision(project: Project) -> object:
    """Of the scenario that it is tuned under, if that has a plug-in."""
    name = project.settings.fitted_scenarios[0]
    return project.settings.scenarios[name].plugins and current_revisions(project).get(name)


def build(project: Project) -> list[Check]:
    from pipeline.fitting.world import store_world
    from pipeline.quality.world import check_world

    with project.database() as connection:
        store_world(project, connection)
        return check_world(connection)
