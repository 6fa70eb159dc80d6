"""`creatorsim ui`."""

import os
import socket
import sys
from pathlib import Path
from uuid import uuid4

from pipeline.cli.dagster_dev import HOST
from pipeline.cli.terminal import errors
from pipeline.errors import InputError
from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.automation import UI_SESSION
from pipeline.orchestration.instance import open_instance
from pipeline.storage.project import Project


def serve(data: Path, config: Path | None, port: int) -> None:
    project = Project.open(data, config)
    folder = project.folder
    build_definitions(data, config)  # wrong settings are refused here, and not in the browser
    if "[" in str(folder.root):  # it would start without its settings, and so with telemetry
        raise InputError(f"Dagster cannot serve a path with a bracket in it: {folder.root}")
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"Cannot serve on port {port}: {reason}. Try another --port.") from None
    project.check_extra()
    with open_instance(folder) as instance:
        home = instance.root_directory
    environment = {
        **os.environ,
        "DAGSTER_HOME": home,
        UI_SESSION: uuid4().hex,
        "CREATORSIM_DATA": str(folder.root),
        "CREATORSIM_CONFIG": str(config.resolve()) if config else "",
        "PYTHONWARNINGS": "ignore",
    }
    address = f"http://{HOST}:{port}"
    errors().print(f"Starting Dagster at {address}. Ctrl-C stops it.")
    errors().print(f"The verdict and the report are at {address}/assets/report", soft_wrap=True)
    command = [sys.executable, "-m", "pipeline.cli.dagster_dev"]
    command += [str(port), str(folder.root), environment["CREATORSIM_CONFIG"]]
    os.execve(sys.executable, command, environment)
