"""Where jobs are performed: in this process, in local processes, or on a Dask cluster."""

import logging
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

from pipeline.errors import InputError
from pipeline.installation import install_command
from pipeline.runs.job import Job, Result, perform
from pipeline.runs.plugins import IN_MEMORY
from pipeline.settings.stages import ExecutionSettings

Results = Generator[tuple[Job, Result]]

_QUICK_VIEWER_STEPS = 400_000  # less work than this is done before a process has started
_WATCH_SECONDS, _WARN_SECONDS = 1, 120
_CONNECT_SECONDS = 15
_WORKER_SECONDS = 60
_DIED = "Its process died. It may have run out of memory, or a plug-in may have crashed it."

_log = logging.getLogger(__name__)


def perform_all(jobs: Sequence[Job], settings: ExecutionSettings) -> Results:
    """Each job with its result, as they finish. Close it to stop the rest."""
    # LLM runs go one at a time, so that `concurrency` holds and the embedded model is loaded once,
    # and stay on this machine, since SQLite cannot share the cache with another.
    here = [job for job in jobs if _stays_here(job)]
    others = [job for job in jobs if not _stays_here(job)]
    if others and settings.dask_scheduler:
        yield from _on_dask(others, settings.dask_scheduler)
    elif settings.workers == 1 or (settings.workers is None and _are_quick(others)):
        # A plug-in gets a process all the same, since it may crash or hang.
        yield from _in_processes([job for job in others if job.run.plugins], 1)
        here = [*(job for job in others if not job.run.plugins), *here]
    else:
        yield from _in_processes(others, settings.workers)
    for job in here:
        yield job, perform(job)


def _stays_here(job: Job) -> bool:
    is_in_memory = any(name.startswith(f"{IN_MEMORY}:") for name in job.run.plugins)
    return job.run.scenario.needs_llm or is_in_memory  # no other process has a notebook's class


def _are_quick(jobs: Sequence[Job]) -> bool:
    runs = [job.run for job in jobs]
    if any(run.plugins or run.scenario.needs_torch for run in runs):
        return False
    work = sum(len(run.world.viewers) * run.world.rules.steps for run in runs)
    return len(runs) < 2 or work < _QUICK_VIEWER_STEPS


def _in_processes(jobs: Sequence[Job], workers: int | None) -> Results:
    if not jobs:
        return
    import loky

    def new_pool() -> Any:
        """Of one process, so that a crash is known to be that of one job."""
        return loky.ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),))

    waiting, busy = deque(jobs), dict[Future[Result], tuple[Job, Any]]()
    warned: set[str] = set()
    pools = [new_pool() for _ in range(min(workers or loky.cpu_count(), len(jobs)))]

    def occupy(pool: Any) -> None:
        if waiting:
            job = waiting.popleft()
            job.project.runs.draft(job.run.run_id).note_progress()
            with _ctrl_c_held_back():  # the first job starts the process
                busy[pool.submit(perform, job)] = job, pool

    try:
        for pool in pools:
            occupy(pool)
        while busy:
            done = wait(busy, _WATCH_SECONDS, FIRST_COMPLETED).done
            for future, (job, pool) in list(busy.items()):
                if future in done:
                    has_died = isinstance(future.exception(), loky.BrokenProcessPool)
                    result = Result(fault=_DIED) if has_died else future.result()
                elif hung := _hang(job, warned):
                    has_died, result = True, Result(fault=hung)
                    pool.shutdown(kill_workers=True)
                else:
                    continue
                del busy[future]
                if has_died:
                    pools.append(pool := new_pool())
                occupy(pool)
                yield job, result
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _hang(job: Job, warned: set[str]) -> str | None:
    """Why a run with a plug-in is given up, if it is."""
    if not job.run.plugins:
        return None
    still = time.time() - job.project.runs.draft(job.run.run_id).last_progress()
    most, names = job.project.settings.execution.max_step_seconds, ", ".join(job.run.plugins)
    if still > most:
        return f"No step ended in {most:g} s, so {names} may hang. See execution.max_step_seconds."
    if still > _WARN_SECONDS and job.partition not in warned:
        warned.add(job.partition)
        _log.warning("%s: no step has ended in %d s. Does %s hang?", job.partition, still, names)
    return None


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A new process inherits this. Ctrl-C would otherwise print a traceback while it imports."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # first, as starting it lets the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it, however that ends."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _on_dask(jobs: Sequence[Job], address: str) -> Results:
    try:
        import distributed
    except ImportError:
        raise InputError(
            f"dask_scheduler needs the extra 'dask': {install_command('dask')}"
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from None
        futures = {client.submit(_OnDask(job), pure=False): job for job in jobs}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                result = future.result()
            except distributed.KilledWorker:  # it was tried on several workers, and ended each
                result = Result(fault=_DIED)
            except ImportError as error:
                raise InputError(f"The Dask workers need creatorsim installed: {error}") from None
            except (OSError, distributed.CancelledError) as error:
                raise InputError(f"The work on the Dask cluster stopped: {error}") from None
            yield futures[future], result


class _OnDask:
    """Hides a job from Dask, which would take its dataclasses apart in search of futures."""

    # BLAS's thread limit and the loading of plug-ins belong to the whole process.
    _one_at_a_time = threading.Lock()

    def __init__(self, job: Job) -> None:
        self._job = job

    def __call__(self) -> Result:
        with self._one_at_a_time:
            return perform(self._job)
