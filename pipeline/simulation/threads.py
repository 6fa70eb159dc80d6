"""Sums, and so results, would vary with the number of cores, so numerical libraries get one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread(user_api: str | None = None) -> Iterator[None]:
    """With `user_api="blas"`, an embedded model keeps its OpenMP threads."""
    with _libraries(len(sys.modules)).limit(limits=1, user_api=user_api):
        yield


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes 10 ms, and only an import brings a new one."""
    return ThreadpoolController()
