"""Whether a response is a need, like stunting, or a good, like immunisation coverage."""

import re

from core.data.dataset import Roles
from core.data.suitability import is_outcome, words_of

# These are matched against a header's words, joined by single spaces.
_GOOD = re.compile(
    r"cakupan|coverage|im+uni[sz]|vaccin|vaksin|vitamin|breastf|\basi\b|\blayak\b|\bimproved\b"
    r"|\bliterate\b|\bliteracy\b|melek|harapan hidup|life expectancy|akses|access|\bnormal\b"
    r"|gizi baik|\banc\b|antenatal|institutional|\b(idl|ipm|hdi|ikp|haz|whz|waz|z ?score)\b"
)
_LACK = re.compile(
    r"\b(tanpa|tidak|belum|kurang|without|no|not|non|zero|lack\w*|low|rendah|drop\w*|defi[cs]\w+"
    r"|un(vacc|immun)\w+)\b"
)


def lower_is_worse(roles: Roles) -> list[str]:
    """The responses of which low values show need: as the analyst said, or else by header."""

    def guess(column: str) -> bool:
        words = words_of(column)
        return bool(_GOOD.search(words) and not _LACK.search(words) and not is_outcome(column))

    said = dict(roles.lower_is_worse)
    return [column for column in roles.responses if said.get(column, guess(column))]
