"""Whether a response is a need, like stunting, or a good, like immunisation coverage."""

import re

from core.data.dataset import Roles
from core.data.suitability import is_outcome, words_of

# These are matched against a header's words. One unknown word may reverse the meaning, as in
# “never breastfed” or “HAZ below -2”, so a good counts only among words that change nothing.
_GOOD = (
    r"cakupan|coverage|im+uni[sz]\w+|vaccin\w+|vaksin\w*|vitamin|breastf\w+|asi|layak|improved"
    r"|litera(te|cy)|melek|harapan|expectancy|akses|access|normal|baik|anc|antenatal|institutional"
    r"|adequate|ketahanan|idl|ipm|hdi|ikp|haz|whz|waz|z|zscore"
)
_NEUTRAL = (
    r"%|\d+|per[cs]ent\w*|pct|rate|angka|mean|rata|score|inde(x|ks)|of|to|for|with|who|are|in|at"
    r"|dengan|yang|child\w*|balita|anak|bayi|wom[ae]n|maternal|ibu|households?|rumah|tangga"
    r"|full[y]?|basic|dasar|lengkap|exclusive(ly)?|eksklusif|a|plus|visits?|care|births?|diet"
    r"|water|air|minum|bersih|sanita(tion|si)|huruf|hidup|life|pangan|gizi|status|[tpb]b|u|age"
    r"|height|weight|berat|badan|mendapat|usia|years?|tahun|months?|bulan|total"
)
_COVERAGE = re.compile(r"(% |persentase )?(cakupan|coverage of) (?!.*\b(do|drop\w*|gap|tidak)\b).*")
_BELOW = re.compile(r"[<≤]|-\s?[23]\s?(sd|\)|$)", re.IGNORECASE)


def is_good(header: str) -> bool:
    """Whether a header surely names something of which more is better."""
    words = words_of(header)
    telling = [word for word in words.split() if not re.fullmatch(_NEUTRAL, word)]
    only_good = telling and all(re.fullmatch(_GOOD, word) for word in telling)
    return bool(_COVERAGE.fullmatch(words) or only_good and not _BELOW.search(header))


def lower_is_worse(roles: Roles) -> list[str]:
    """The responses of which low values show need: as the analyst said, or else by header."""
    said = dict(roles.lower_is_worse)
    return [column for column in roles.responses if said.get(column, is_good(column))]


def assumed_needs(roles: Roles) -> list[str]:
    """The responses taken to be worse when higher, with neither header nor analyst to say so."""
    said = dict(roles.lower_is_worse)
    return [c for c in roles.responses if not (c in said or is_good(c) or is_outcome(c))]
