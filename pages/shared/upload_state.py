"""The Upload page's memory: the draft, and why the other pages may not have it yet."""

from collections.abc import Callable
from dataclasses import dataclass, field

from core.data.draft import Draft
from core.errors import InputError
from pages.shared.session import workspace


@dataclass
class UploadState:
    """`in_use` is the draft behind the other pages' dataset, and `obstacle` why it lags `draft`."""

    draft: Draft = field(default_factory=Draft)
    in_use: Draft | None = None
    obstacle: InputError | None = None
    refusal: InputError | None = None  # of the last step that was tried

    def adopt(self, draft: Draft) -> None:
        self.draft, self.obstacle, self.refusal = draft, None, None
        try:
            workspace().set_dataset(draft.dataset())
        except InputError as error:
            self.obstacle = error
        else:
            self.in_use = draft

    def attempt(self, change: Callable[[Draft], Draft]) -> None:
        """Make a change that may be refused, in which case everything stays as it is."""
        try:
            self.adopt(change(self.draft))
        except InputError as error:
            self.refusal = error


def upload_state() -> UploadState:
    return workspace().drafts.setdefault("upload", UploadState())
