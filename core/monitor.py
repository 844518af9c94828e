"""Progress and cancel callbacks for long work."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from core.errors import Stopped


@dataclass(frozen=True)
class Monitor:
    """Lets the caller follow long work and stop it. Both callbacks may run on any thread.

    `progress` receives the share done (0 to 1) and a sentence about the current step.
    When `cancel` returns true, the work raises `Stopped`.
    """

    progress: Callable[[float, str], None] | None = None
    cancel: Callable[[], bool] | None = None
    start: float = 0.0
    end: float = 1.0

    def check(self) -> None:
        """Raise `Stopped` if the caller has asked for it."""
        if self.cancel is not None and self.cancel():
            raise Stopped

    def report(self, share: float, message: str) -> None:
        """Say how far this piece of work has come."""
        self.check()
        if self.progress is not None:
            self.progress(self._overall(share), message)

    def part(self, start: float, end: float) -> "Monitor":
        """A monitor for the step that fills the given stretch of this one."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def quiet(self) -> "Monitor":
        """For a step within larger work: it can be stopped, but reports no progress."""
        return Monitor(cancel=self.cancel)

    def __reduce__(self) -> tuple[type["Monitor"], tuple[()]]:
        """Callbacks stay in their process: a worker on another machine gets a silent monitor."""
        return Monitor, ()

    def _overall(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


SILENT = Monitor()
