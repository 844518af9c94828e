"""Long work in the background: one bounded pool for the process, one `Jobs` for each user."""

import logging
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from multiprocessing.pool import ThreadPool
from typing import Any, Generic, Literal, TypeVar

from threadpoolctl import threadpool_limits

from core.errors import InputError, Stopped
from core.monitor import Monitor

Result = TypeVar("Result")
State = Literal["running", "done", "stopped", "refused", "failed"]

WORKERS = 4  # each job uses every core; there are several so that a long one holds up no other
RESULTS_KEPT = 6
_GIVE_WAY_SECONDS, _MOMENT_SECONDS = 1.0, 0.05

_log = logging.getLogger(__name__)


@cache
def pool() -> ThreadPool:
    """It keeps the thread that first calls this alive, with all that the thread holds."""
    # Its threads are daemons, unlike an executor's, so Ctrl+C does not wait for a long fit.
    return ThreadPool(WORKERS)


class _Foreground:
    """Pages that are being drawn. Work in the background gives way to them, but not for long."""

    def __init__(self) -> None:
        self._deadlines: dict[int, float] = {}  # by thread

    @contextmanager
    def __call__(self) -> Iterator[None]:
        self._deadlines[threading.get_ident()] = time.monotonic() + _GIVE_WAY_SECONDS
        try:
            yield
        finally:
            self.leave()

    def leave(self) -> None:
        self._deadlines.pop(threading.get_ident(), None)

    def give_way(self) -> None:
        """Never for more than a moment, so that a stream of pages cannot hold the work still."""
        if self._deadlines and time.monotonic() < max(self._deadlines.copy().values(), default=0):
            time.sleep(_MOMENT_SECONDS)


foreground = _Foreground()


class Job(Generic[Result]):
    """One piece of work. `result` is set once it is done; `message` says why if it is refused."""

    def __init__(self, key: object) -> None:
        self.key = key
        self.created = time.monotonic()
        self.state: State = "running"
        self.share = 0.0
        self.message = "Waiting for other work to finish."
        self.result: Result | None = None
        self._ended = threading.Event()
        self._lock = threading.Lock()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait at most so long, and say whether the job has ended."""
        if not self._ended.is_set() and (seconds is None or seconds > 0):
            foreground.leave()
        return self._ended.wait(seconds)

    def stop(self) -> None:
        """End the job now; its work gives up at its next check. An ended job stays as it is."""
        self._end("stopped")

    def execute(self, work: Callable[[Monitor], Result]) -> None:
        """Do the work on this thread and record how it ended."""
        monitor = Monitor(progress=self._note, cancel=self._is_over)
        try:
            monitor.report(0.0, "Getting ready.")
            # The limit is the whole process's, so restoring it would lift it for other jobs.
            threadpool_limits(1)
            self._end("done", result=work(monitor))
        except Stopped:
            self.stop()
        except InputError as error:
            self._end("refused", message=str(error))
        except Exception:
            _log.exception("A background job failed.")
            self._end("failed")

    def _is_over(self) -> bool:
        foreground.give_way()
        return self._ended.is_set()

    def _note(self, share: float, message: str) -> None:
        with self._lock:
            if self.state == "running":
                self.share, self.message = min(max(share, 0.0), 1.0), message

    def _end(self, state: State, result: Result | None = None, message: str = "") -> None:
        with self._lock:
            if self.state == "running":
                self.result, self.message, self.state = result, message, state
                self._ended.set()


class Jobs:
    """One user's jobs, in named slots. A slot runs one job and remembers a few recent results.

    A key is any value that compares equal when the data and the settings are the same.
    """

    def __init__(self) -> None:
        self._slots: dict[str, list[Job[Any]]] = defaultdict(list)  # the current job comes last
        self._lock = threading.Lock()
        weakref.finalize(self, _stop_all, self._slots)

    def run(self, slot: str, key: object, work: Callable[[Monitor], Result]) -> Job[Result]:
        """The slot's job for this key, started if there is none. Any other in the slot stops."""
        with self._lock:
            self._retire(slot, key)
            jobs = self._slots[slot]
            job = next((known for known in jobs if known.key == key), None)
            if job is None:
                job = Job(key)
                pool().apply_async(job.execute, (work,))
            self._slots[slot] = [*(other for other in jobs if other is not job), job][
                -RESULTS_KEPT:
            ]
            return job

    def adopt(self, slot: str, key: object, result: object) -> None:
        """Take a result that was worked out earlier, as if a job had just given it."""
        job: Job[object] = Job(key)
        job.execute(lambda _: result)
        with self._lock:
            self._slots[slot].append(job)

    def result(self, slot: str, key: object) -> Any | None:
        """The result for this key if it is ready. Starts and stops nothing."""
        with self._lock:
            return next((job.result for job in self._slots[slot] if job.key == key), None)

    def retire(self, slot: str, key: object) -> None:
        """Stop and drop the slot's unfinished job if it is for any other key."""
        with self._lock:
            self._retire(slot, key)

    def _retire(self, slot: str, key: object) -> None:
        for job in self._slots[slot]:
            if job.key != key:
                job.stop()
        self._slots[slot] = [j for j in self._slots[slot] if j.key == key or j.state == "done"]

    def abandon(self) -> None:
        """Stop and drop all unfinished work. It starts again when it is next asked for."""
        with self._lock:
            for slot in self._slots:
                self._retire(slot, None)

    def running(self, slot: str) -> bool:
        with self._lock:
            return any(job.state == "running" for job in self._slots[slot])

    def forget(self, slot: str, key: object) -> None:
        """Drop one job, so that the next `run` with its key starts afresh."""
        with self._lock:
            for job in [job for job in self._slots[slot] if job.key == key]:
                job.stop()
                self._slots[slot].remove(job)

    def clear(self) -> None:
        """Stop every job and drop every result."""
        with self._lock:
            _stop_all(self._slots)


def _stop_all(slots: dict[str, list[Job[Any]]]) -> None:
    for jobs in slots.values():
        for job in jobs:
            job.stop()
    slots.clear()
