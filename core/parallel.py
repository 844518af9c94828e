"""Independent pieces of work, spread over the cores through joblib."""

from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, closing
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads the BLAS that the kernels call, so that it is limited too)
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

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

    Threads are used unless a `joblib.parallel_config` names another backend.
    """
    run = Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)
    with one_blas_thread(), closing(run(delayed(work)(item) for item in items)) as results:
        yield from results
