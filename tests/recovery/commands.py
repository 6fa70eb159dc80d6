"""Commands in processes of their own, which a test can stop at an exact point of their progress."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tests.projects import Outcome

PATIENCE_SECONDS = 600
ORPHAN_SECONDS = 60


class Point(NamedTuple):
    """Just before the n-th event of a kind within a step of the job."""

    step: str  # the name of an asset function, or "start" for all before the first
    kind: str  # sql, rename, file (any other change), sqlite (Dagster's mostly), log or call
    n: int


class Command:
    def __init__(self, actions):
        self.actions = dict(actions)  # those whose points have not been reached
        self.counts = Counter()
        self.step, self.pid = "start", None
        self.ended = threading.Event()
        self._turn = threading.Lock()

    def advance(self, kind):
        with self._turn:
            self.counts[self.step, kind] += 1
            action = self.actions.pop(Point(self.step, kind, self.counts[self.step, kind]), None)
        if action:
            action(self)


def kill(command):
    """The main process alone, so that any worker has to notice by itself."""
    os.kill(command.pid, signal.SIGKILL)


def ctrl_c(command):
    """Whatever was about to happen, a model's reply for one, hangs until the process has gone."""
    os.killpg(command.pid, signal.SIGINT)
    if threading.current_thread() is not threading.main_thread():
        command.ended.wait(PATIENCE_SECONDS)


class Commands:
    def __init__(self, requests):
        self._requests = requests
        self.latest = None

    def run(self, folder, *arguments, at=None):
        """`at` maps points to actions. The command waits for each, and must reach them all."""
        command = self.latest = Command(at or {})
        line, far_end = socket.socketpair()
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        request = json.dumps([*arguments, "--data", str(folder.path)]).encode()
        socket.send_fds(self._requests, [request], [far_end.fileno(), out_end, err_end])
        far_end.close()
        os.close(out_end)
        os.close(err_end)
        with line, ThreadPoolExecutor() as readers:
            printed = [readers.submit(_read_to_end, pipe) for pipe in (out, err)]
            try:
                code = _follow(command, line)
                # A pipe ends only when all who inherited it have, so an orphan times out here.
                outcome = Outcome(code, *(text.result(ORPHAN_SECONDS) for text in printed))
            finally:
                command.ended.set()
                with suppress(ProcessLookupError, TypeError):
                    os.killpg(command.pid, signal.SIGKILL)
        assert not command.actions, (list(command.actions), command.counts, outcome.err)
        return outcome

    def finish(self, folder, at=None):
        outcome = self.run(folder, "run", at=at)
        assert outcome.code == 0, outcome.err
        return outcome


@contextmanager
def forking():
    requests, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
    arguments = [sys.executable, "-m", "tests.recovery.forks", str(far_end.fileno())]
    # On one core, so that whatever equals a folder built in this process does so on any number.
    arguments = ["taskset", "-c", str(max(os.sched_getaffinity(0))), *arguments]
    with subprocess.Popen(arguments, pass_fds=[far_end.fileno()], cwd=Path(__file__).parents[2]):
        far_end.close()
        with requests:
            yield Commands(requests)


def _follow(command, line):
    line.settimeout(PATIENCE_SECONDS)
    with line.makefile() as reports:
        for report in reports:
            kind, _, value = report.strip().partition(" ")
            if kind == "exit":
                return int(value)
            if kind == "pid":
                command.pid = int(value)
                continue
            if kind == "step":
                command.step = value.removeprefix("sim__")
            else:
                command.advance(kind)
            with suppress(BrokenPipeError):
                line.send(b"!")
    raise AssertionError("The forking process has gone.")


def _read_to_end(descriptor):
    with open(descriptor, encoding="utf-8") as pipe:  # noqa: PTH123 (it has no path)
        return pipe.read()
