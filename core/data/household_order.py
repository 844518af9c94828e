"""The order of categories, where their own words or numbers give one. Never the alphabet's."""

import re
from collections.abc import Sequence

# Each scale runs upwards. A step is matched against a whole category, in lower case.
_SCALES = (
    "very low|sangat rendah; low|rendah; medium|middle|moderate|sedang|menengah; high|tinggi;"
    "very high|sangat tinggi",
    "very (poor|bad)|sangat buruk; poor|bad|buruk; kurang; fair|average|cukup|sedang; good|baik;"
    "v(ery)? ?good|sangat baik; excellent",
    "poorest|lowest|very poor|sangat miskin|terbawah; poorer|poor|second|miskin|menengah bawah;"
    "near poor|hampir miskin|rentan; middle|menengah; richer|rich|fourth|kaya|menengah atas;"
    "richest|highest|sangat kaya|teratas",
    "pra ?(sejahtera|ks); (ks|sejahtera) (i|1); (ks|sejahtera) (ii|2); (ks|sejahtera) (iii|3);"
    r"(ks|sejahtera) (iii|3) ?(plus|\+)",
    "never|tidak pernah; rarely|seldom|jarang; sometimes|kadang( kadang)?; often|sering;"
    "always|selalu",
    "none|no (school(ing)?|education)|tidak (pernah )?sekolah; tidak tamat sd;"
    "(primary|elementary)( school)?|(tamat )?sd; 8th grade|junior (high|secondary)( school)?"
    "|(tamat )?(smp|sltp); 9 11th grade; secondary( school)?|(senior )?high school"
    "|senior secondary|(tamat )?(sma|smk|slta); some college|diploma|d3;"
    "higher|tertiary|university|college( grad(uate)?)?|perguruan tinggi|pt|sarjana|s1",
    "underweight|kurus; normal( weight)?; overweight|gemuk; obese|obesitas",
    "none|tidak ada; mild|ringan; moderate|sedang; severe|berat",
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_BELOW = re.compile(r"[<≤]|\b(under|below|less|fewer|up to|kurang|di ?bawah)\b")
_ABOVE = re.compile(r"[>≥+]|\b(over|above|more|plus|lebih|di ?atas|ke ?atas)\b")
_LINKS = re.compile(r"\b(to|or|and|than|dari|atau|sampai|hingga|s d|sd)\b")


def natural_order(values: Sequence[str]) -> list[str] | None:
    """The categories from lowest to highest, or None unless every one has a place of its own."""
    texts = [value.casefold().replace("_", " ") for value in values]
    for places in (_bands(texts), *(_steps(texts, scale) for scale in _SCALES)):
        if places and len(set(places)) == len(values):
            return [value for _, value in sorted(zip(places, values, strict=True))]
    return None


def _steps(texts: list[str], scale: str) -> list[tuple[float, ...]] | None:
    steps, places = [step.strip() for step in scale.split(";")], []
    for text in texts:
        words = " ".join(text.replace("-", " ").split())
        places += [(float(k),) for k, step in enumerate(steps) if re.fullmatch(step, words)][:1]
    return list(places) if len(places) == len(texts) else None


def _bands(texts: list[str]) -> list[tuple[float, ...]] | None:
    """Such as “under 20”, “20-34” and “35+”, all in one unit: months do not sort among years."""
    places: list[tuple[float, ...]] = []
    units, ranges = set(), 0
    # Beside 0.5, the point in 1.125 cannot be a thousands mark.
    plain = (n for n in _NUMBER.findall(" ".join(texts)) if not _THOUSANDS.fullmatch(n))
    decimal = {mark for number in plain for mark in re.findall("[.,]", number)[-1:]}
    for text in texts:
        numbers = [_number(found, decimal) for found in _NUMBER.findall(text)]
        if not 1 <= len(numbers) <= 2 or re.search(r"(^|[^\w\s]\s*|to )-\d", text):
            return None
        side = 0 if len(numbers) == 2 else bool(_ABOVE.search(text)) - bool(_BELOW.search(text))
        words = _LINKS.sub(" ", _ABOVE.sub(" ", _BELOW.sub(" ", text)))
        units |= {frozenset(word.rstrip("s") for word in re.findall(r"[^\W\d]+", words))}
        ranges += len(numbers) == 2 or side != 0
        places.append((numbers[0], side))
    return places if ranges and len(units - {frozenset()}) <= 1 else None


def _number(text: str, decimal: set[str]) -> float:
    if _THOUSANDS.fullmatch(text) and not (text[-4] in decimal and text.count(text[-4]) == 1):
        return float(re.sub(r"\D", "", text))
    whole, _, decimals = text.replace(",", ".").rpartition(".")
    return float(f"{whole.replace('.', '')}.{decimals}" if whole else decimals)
