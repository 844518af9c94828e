"""SPSS and Stata files: typed columns, with their value labels."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from core.data import no_answer
from core.data.grid import cell_text, check_size
from core.data.reading import Reading, listed, quoted
from core.data.table_options import TableOptions
from core.errors import InputError

_SPSS = (b"$FL2", b"$FL3")
# Before version 13, Stata began with its format's number, the byte order, 1 and 0.
_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00")


def is_survey_file(content: bytes) -> bool:
    return content.startswith(_SPSS) or bool(_STATA.match(content))


def read_survey(content: bytes, name: str, options: TableOptions) -> Reading[pd.DataFrame]:
    """A labelled column is a Categorical in the order of its codes, ordered if SPSS says so."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if content.startswith(_SPSS) else pyreadstat.read_dta
    encoding = options.encoding and codecs.lookup(options.encoding).name
    try:
        _, about = read(
            io.BytesIO(content), metadataonly=True, user_missing=True, encoding=encoding
        )
        check_size(about.number_rows or 0, about.number_columns, name)
        frame, _ = read(io.BytesIO(content), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as e:
        raise InputError(
            f"{name} is damaged or in an encoding that it does not state; save it again, or name "
            "its encoding."
        ) from e
    notes, codes = [], {}
    if declared := list(map(quoted, about.missing_ranges)):
        notes.append(f"Codes that the file declares missing were read so in {listed(declared)}.")
    for column in frame:
        if about.readstat_variable_types[column] == "float" and is_numeric_dtype(frame[column]):
            # Single precision holds 21.1 as 21.100000381.
            frame[column] = frame[column].to_numpy("float32").astype(str).astype(float)
        labels = about.variable_value_labels.get(column)
        if labels and column not in (*options.text_columns, *options.number_columns):
            ordered = about.variable_measure.get(column) == "ordinal"
            coded = frame[column]
            frame[column], remarks = _labelled(coded, labels, ordered)
            notes += remarks
            if not is_numeric_dtype(frame[column]):
                firsts = coded.groupby(frame[column]).first()
                codes[column] = {label: cell_text(code) for label, code in firsts.items()}
    return Reading(frame, tuple(notes), name, codes=codes)


def _labelled(
    column: pd.Series, labels: Mapping[Any, str], ordered: bool
) -> tuple[pd.Series, list[str]]:
    codes = sorted(code for code in column.dropna().unique() if code != "")
    named = {code: labels[code].strip() for code in codes if labels.get(code, "").strip()}
    unanswered = [code for code, label in named.items() if no_answer.LABEL.fullmatch(label)]
    answers = len(named) - len(unanswered)
    if answers > len(codes) - len(named) or not is_numeric_dtype(column):
        names = [named.get(code, cell_text(code)) for code in codes]
        uses = Counter(names)
        distinct = [
            label if uses[label] == 1 else f"{label} ({cell_text(code)})"
            for code, label in zip(codes, names, strict=True)
        ]
        places = pd.Index(codes).get_indexer(column)
        return pd.Series(pd.Categorical.from_codes(places, distinct, ordered)), []
    # A measurement, of which a few values have a special meaning.
    notes = [
        sentence.format(
            column=quoted(str(column.name)),
            codes=listed(f"{cell_text(code)} ({quoted(named[code])})" for code in special),
        )
        for special, sentence in (
            (unanswered, "{column} has codes for no answer, which were read as missing: {codes}."),
            (
                [code for code in named if code not in unanswered],
                "{column} was read as numbers, so check that these labelled values are real "
                "measurements: {codes}.",
            ),
        )
        if special
    ]
    return column.mask(column.isin(unanswered)), notes
