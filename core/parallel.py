"""Independent pieces of work, spread over the cores through joblib."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, suppress
from functools import cache
from itertools import takewhile
from threading import Event
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads the BLAS that the kernels call, so that it is limited too)
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from core.errors import Stopped

Item = TypeVar("Item")
Result = TypeVar("Result")

_controller = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[Any]:
    """The matrices are small: BLAS's own threads would only get in the workers' way."""
    return _controller().limit(limits=1, user_api="blas")


def each(
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int = -1
) -> Generator[Result, None, None]:
    """Results in the order of `items`, whatever the number of workers.

    Threads are used unless a `joblib.parallel_config` names another backend. Closing the
    generator starts no further item, and waits for those under way.
    """
    closed = Event()
    tasks = (delayed(work)(item) for item in takewhile(lambda _: not closed.is_set(), items))
    run = Parallel(
        n_jobs, prefer="threads", return_as="generator", batch_size=1, pre_dispatch="n_jobs"
    )
    with one_blas_thread():
        results = run(tasks)
        try:
            for result in results:  # noqa: UP028  (`yield from` would close them unfinished)
                yield result
        finally:
            closed.set()
            with suppress(Stopped):
                deque(results, maxlen=0)
