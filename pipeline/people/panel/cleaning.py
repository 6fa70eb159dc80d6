"""The panel's part of the clean stage."""

from pipeline.errors import InputError
from pipeline.gates.check import Check
from pipeline.ingest.failed_files import list_failed_panel
from pipeline.ingest.interview_files import respondent_of
from pipeline.people.panel.checks import check_panel
from pipeline.people.panel.load import load_panel
from pipeline.privacy.forgotten import Forgotten
from pipeline.storage.database import Connection, scalar
from pipeline.storage.project import Project


def clean_panel(project: Project, connection: Connection) -> list[Check]:
    """Write the panel's tables from the files that cleaning noted, and from the interviews."""
    folder, files = project.folder, project.raw_files()
    try:
        load_panel(connection, folder.raw, files, project.settings, Forgotten.read(folder))
    except InputError as error:
        list_failed_panel(connection, str(error))
        return [Check("the panel and the interviews can be read", "error", False, str(error))]
    noted = scalar(connection, "select count(*) from ops.files where kind in ('panel', 'codebook')")
    has_interviews = any(respondent_of(file.path) for file in files)
    return check_panel(connection) if noted or has_interviews else []
