"""Where jobs are performed: in this process, in local processes, or on a Dask cluster."""

import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

from pipeline.errors import InputError
from pipeline.installation import install_command
from pipeline.llm.embedded.backend import unload_embedded_model
from pipeline.settings.model import Settings
from pipeline.simulation.runs.footprint import workers_that_fit
from pipeline.simulation.runs.job import Job, Result, perform
from pipeline.simulation.runs.plugins import has_notebook_class
from pipeline.simulation.runs.processes import (
    DIED,
    WATCH_SECONDS,
    Supervision,
    new_pool,
    start_spare_pools,
    submit,
)
from pipeline.simulation.settings import ExecutionSettings

Results = Generator[tuple[Job, Result]]

_QUICK_VIEWER_STEPS = 400_000  # less work than this is done before a process has started
_CONNECT_SECONDS = 15
_WORKER_SECONDS = 60


def perform_all(jobs: Sequence[Job], settings: ExecutionSettings) -> Results:
    """Each job with its result, as they finish. Close it to stop the rest."""
    # LLM runs go one at a time, so that `concurrency` holds and the embedded model is loaded once,
    # and stay on this machine, since SQLite cannot share the cache with another.
    in_turn = [job for job in jobs if _stays_here(job)]
    others = [job for job in jobs if not _stays_here(job)]
    if others and settings.dask_scheduler:
        yield from _on_dask(others, settings.dask_scheduler)
    elif settings.workers == 1 or (settings.workers is None and _are_quick(others)):
        in_turn = [*others, *in_turn]
    else:
        yield from _in_processes(others, settings.workers)
    for job in in_turn:
        if not _may_crash(job):
            yield job, perform(job)
    if risky := [job for job in in_turn if _may_crash(job)]:
        if any(job.run.scenario.needs_llm for job in risky):
            unload_embedded_model()  # the worker loads its own, and memory may not hold two
        yield from _in_processes(risky, 1)


def prepare_workers(settings: Settings) -> None:
    """As many as the runs of plug-ins would take. To start one takes longer than a small run."""
    import loky

    execution, scenarios = settings.execution, settings.scenarios.values()
    runs = sum(s.simulation.seeds for s in scenarios if s.plugins and not s.needs_llm)
    if not execution.dask_scheduler:
        start_spare_pools(min(execution.workers or loky.cpu_count(), runs))


def _stays_here(job: Job) -> bool:
    return job.run.scenario.needs_llm or has_notebook_class(job.run.plugins)


def _may_crash(job: Job) -> bool:
    """Or hang. A class from a notebook may too, but no other process could load it."""
    return bool(job.run.plugins) and not has_notebook_class(job.run.plugins)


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

    waiting, busy = deque(jobs), dict[Future[Result], tuple[Job, Any, Supervision]]()
    workers = workers or min(loky.cpu_count(), workers_that_fit([job.run.world for job in jobs]))
    pools = [new_pool() for _ in range(min(workers, len(jobs)))]

    def occupy(pool: Any) -> None:
        if waiting:
            job = waiting.popleft()
            draft = job.project.runs.draft(job.run.run_id)
            supervision = Supervision(
                job.partition, list(job.run.plugins), draft, job.project.settings.execution
            )
            busy[submit(pool, partial(perform, job), supervision)] = job, pool, supervision

    try:
        for pool in pools:
            occupy(pool)
        while busy:
            done = wait(busy, WATCH_SECONDS, FIRST_COMPLETED).done
            for future, (job, pool, supervision) in list(busy.items()):
                supervision.pass_on_log()
                if future in done:
                    has_died = isinstance(future.exception(), loky.BrokenProcessPool)
                    result = Result(fault=DIED) if has_died else future.result()
                elif hung := supervision.hang():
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
                result = Result(fault=DIED)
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
