"""Take a table from the user, show how it was read, and let them correct the reading."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import IO, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.data.reading import MAX_BYTES, Question, Reading
from core.data.table_options import DECIMAL_MARKS, MAX_HEADER_ROWS, SEPARATORS, TableOptions
from core.data.tables import read_table
from core.errors import InputError
from pages.shared.session import workspace
from pages.shared.widgets import bound, escape, show_error, show_table

_PREVIEW_ROWS = 100
_ENCODINGS = ["UTF-8", "UTF-16", "Windows-1252", "Windows-1250", "Windows-1251", "Windows-1256"]

OnRead = Callable[[Reading], None]


@dataclass(frozen=True)
class _Attempt:
    """A file with the options to read it by. Uploaders forget their files, so it is kept here."""

    file: IO[bytes]
    options: TableOptions = TableOptions()


@dataclass
class _Memory:
    """`accepted` gave `reading`, and `refused`, which came later, gave `error`."""

    accepted: _Attempt | None = None
    reading: Reading | None = None
    refused: _Attempt | None = None
    error: InputError | None = None
    uploads: int = 0

    def read(self, attempt: _Attempt, on_read: OnRead, **changes: Any) -> None:
        try:
            attempt = replace(attempt, options=replace(attempt.options, **changes))
            reading = read_table(attempt.file, attempt.options)
            on_read(reading)
        except InputError as error:
            self.refused, self.error = attempt, error
        else:
            self.accepted, self.reading, self.refused, self.error = attempt, reading, None, None


def table_input(
    key: str,
    label: str,
    hint: str,
    current: Reading | None,
    on_read: OnRead,
    wide: DeltaGenerator | None = None,
) -> None:
    """`current` is the reading in use. `on_read` takes each new one, or raises `InputError`.

    The preview goes in `wide`, if given.
    """
    memory: _Memory = workspace().drafts.setdefault(key, _Memory())
    if memory.reading is not None and (current is None or current.source != memory.reading.source):
        memory.accepted = memory.reading = memory.refused = memory.error = None
    uploader = f"{key}_file_{memory.uploads}"

    def receive() -> None:
        if file := st.session_state[uploader]:
            memory.uploads += 1  # A new key empties the uploader for the next file.
            memory.read(_Attempt(file), on_read)

    # Any kind of file is let in, so that a wrong one gets our advice and not a bare rejection.
    st.file_uploader(label, key=uploader, on_change=receive, max_upload_size=MAX_BYTES // 2**20)
    st.caption(hint)
    _refusal(key, memory, on_read)
    if current is None:
        return
    rows, columns = current.data.shape
    sheet = f", sheet **{escape(current.sheets[0])}**," if len(current.sheets) > 1 else ""
    st.markdown(f"**{escape(current.source)}**{sheet} has {rows:,} rows and {columns:,} columns.")
    with (wide or st).expander("Check how it was read", key=f"{key}_check"):
        _preview(current)
        if memory.accepted:
            _corrections(_Controls(key, memory, memory.accepted, on_read), current)


def _refusal(key: str, memory: _Memory, on_read: OnRead) -> None:
    error, attempt = memory.error, memory.refused
    if error is None or attempt is None:
        return
    if not isinstance(error, Question):
        show_error(error)
        if memory.accepted is None or attempt.file is not memory.accepted.file:
            with st.expander("Say how to read it"):
                controls = _Controls(f"{key}_refused", memory, attempt, on_read)
                _file_controls(controls, ("separator", "encoding", "header_line", "header_rows"))
        return
    st.warning(escape(error), icon=":material/help:")
    with st.container(horizontal=True):
        for position, (wording, answer) in enumerate(error.answers.items()):
            st.button(
                escape(wording),
                key=f"{key}_answer_{position}",
                on_click=memory.read,
                args=(attempt, on_read),
                kwargs={error.option: answer},
            )


def _preview(reading: Reading) -> None:
    head = reading.data.head(_PREVIEW_ROWS)
    if reading.lines is not None:
        head = head.set_axis(reading.lines[: len(head)])
    if len(reading.data) > len(head):
        st.caption(f"The first {len(head)} rows:")
    show_table(head, number_format=None, index=reading.lines is not None, height="auto")
    if len(reading.set_aside):
        st.caption("Rows set aside:")
        show_table(reading.set_aside.drop(columns="Label").head(1000))
    if len(reading.strays):
        st.caption("Cells that are not numbers, read as missing:")
        show_table(reading.strays.head(1000))


@dataclass(frozen=True)
class _Controls:
    """Widgets that show an attempt's options, and read its file again when one changes."""

    key: str
    memory: _Memory
    attempt: _Attempt
    on_read: OnRead

    def field(self, option: str, shown: object = None) -> dict[str, Any]:
        def change(value: Any) -> None:
            # What was said of one sheet says nothing of another.
            attempt = _Attempt(self.attempt.file) if option == "sheet" else self.attempt
            self.memory.read(attempt, self.on_read, **{option: value})

        return bound(f"{self.key}_{option}", shown or getattr(self.attempt.options, option), change)


def _file_controls(controls: _Controls, options: tuple[str, ...]) -> None:
    detect: dict[str, Any] = {"index": None, "placeholder": "Detect"}
    left, right = st.columns(2)
    if "header_line" in options:
        left.number_input(
            "Header begins in row",
            min_value=1,
            value=None,
            placeholder="Detect",
            help="As a spreadsheet numbers it. If there is no header, the first row of data.",
            **controls.field("header_line"),
        )
        right.selectbox(
            "Rows in the header",
            range(MAX_HEADER_ROWS + 1),
            format_func=lambda rows: str(rows or "No header"),
            **detect | controls.field("header_rows"),
        )
    if "separator" in options:
        left.selectbox(
            "Between cells",
            list(SEPARATORS),
            format_func=SEPARATORS.__getitem__,
            **detect | controls.field("separator"),
        )
    if "encoding" in options:
        right.selectbox(
            "Encoding",
            list(filter(None, dict.fromkeys([*_ENCODINGS, controls.attempt.options.encoding]))),
            accept_new_options=True,
            help="If letters look wrong, choose one or type the name of another.",
            **detect | controls.field("encoding"),
        )
    if "decimal" in options:
        left.selectbox(
            "Decimal mark",
            list(DECIMAL_MARKS),
            format_func=lambda mark: DECIMAL_MARKS[mark].capitalize(),
            help="For values such as 1.033, which can be read either way.",
            **detect | controls.field("decimal"),
        )


def _corrections(controls: _Controls, reading: Reading) -> None:
    options = controls.attempt.options
    if len(reading.sheets) > 1:
        st.selectbox("Sheet", reading.sheets, **controls.field("sheet", reading.sheets[0]))
    _file_controls(controls, reading.correctable)
    columns = list(dict.fromkeys([*reading.data, *options.text_columns, *options.number_columns]))
    left, right = st.columns(2)
    left.multiselect(
        "Read as text or codes",
        [column for column in columns if column not in options.number_columns],
        **controls.field("text_columns"),
    )
    right.multiselect(
        "Read as numbers",
        [column for column in columns if column not in options.text_columns],
        **controls.field("number_columns"),
    )
    labels = [*options.keep_rows, *reading.set_aside["Label"].head(1000)]
    if offered := list(filter(None, dict.fromkeys(labels))):
        st.multiselect("Set-aside rows to keep after all", offered, **controls.field("keep_rows"))
