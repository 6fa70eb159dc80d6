"""A process that has imported everything, and forks a command line for each request.

Each command reports its progress to the test and waits for an answer, so that the test can act at
an exact point. `tests.recovery.commands` is the other end.
"""

import atexit
import gc
import json
import os
import signal
import socket
import sys
import tempfile
import threading
import traceback
from importlib import import_module
from pathlib import Path

_SLOW_IMPORTS = """pipeline.cli.summary pipeline.orchestration.launch pipeline.ingest.clean
    pipeline.gates.rules dagster._core.storage.sqlite_storage dagster._core.storage.legacy_storage
    dagster._core.storage.runs.sqlite dagster._core.storage.event_log.sqlite altair
    sklearn.linear_model sklearn.metrics"""
_FILE_EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "shutil.copyfile"}


def serve(requests):
    gc.disable()
    from pipeline.llm.gateway import load_litellm
    from pipeline.storage.dbt import run_dbt

    for name in _SLOW_IMPORTS.split():
        import_module(name)
    load_litellm()
    with tempfile.TemporaryDirectory() as scratch:
        run_dbt(Path(scratch) / "build.duckdb", "list", "--quiet", "--select", "source:none")
    gc.freeze()
    gc.enable()
    while (request := socket.recv_fds(requests, 4096, 3))[0]:
        arguments, descriptors = json.loads(request[0]), request[1]
        if not os.fork():
            requests.close()
            _supervise(arguments, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _supervise(arguments, line, out, err):
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        os.write(line, f"exit {code}\n".encode())
        os._exit(0)
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
    os.dup2(out, 1)
    os.dup2(err, 2)
    os.write(line, f"pid {os.getpid()}\n".encode())
    os._exit(_run(arguments, line))


def _run(arguments, line):
    from pipeline.cli.app import main

    _report_progress(line, data=arguments[-1])
    sys.argv = ["creatorsim", *arguments]
    try:
        main()
    except SystemExit as stop:
        return stop.code
    except BaseException:  # noqa: BLE001 (as the interpreter would show it)
        traceback.print_exc()
        return 1
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()


def _report_progress(line, data):
    import duckdb

    from pipeline.orchestration.resources import CreatorsimResource

    turn, pid = threading.Lock(), os.getpid()

    def report(words):
        if os.getpid() == pid:
            with turn:
                os.write(line, f"{words}\n".encode())
                os.read(line, 1)

    def before(owner, name, words):
        original = getattr(owner, name)

        def reporting(*arguments, **options):
            report(words(*arguments))
            return original(*arguments, **options)

        setattr(owner, name, reporting)

    def audit(event, arguments):
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event in _FILE_EVENTS or event == "sqlite3.connect":
            path = str(arguments[0])
            if data in path and not path.endswith("lock"):
                report({"os.rename": "rename", "sqlite3.connect": "sqlite"}.get(event, "file"))

    before(CreatorsimResource, "working", lambda _, context: f"step {context.op_def.name}")
    before(duckdb.DuckDBPyConnection, "execute", lambda *_: "sql")
    before(import_module("pipeline.cli.terminal")._Lines, "emit", lambda *_: "log")
    sys.addaudithook(audit)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
