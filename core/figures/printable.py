"""Users' text as a picture or a document can hold it."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def printable(text: object) -> str:
    """One line, with a space for the control characters that XML forbids and fonts lack."""
    return _UNPRINTABLE.sub(" ", str(text))
