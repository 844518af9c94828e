"""A basis function in plain words.

A hinge's coefficient is a slope that holds on one side of its knot, not a jump. In a product, the
slope of one predictor depends on the value of the others.
"""

import re
from collections.abc import Sequence

import numpy as np

from core.mars.basis import Equation, Factor
from core.mars.encoding import Encoding

POINT = "percentage point"
_WIDE = 1000
_PERCENT = re.compile(r"%|\b(percent|persen)", re.IGNORECASE)
_UNIT = re.compile(r"\(([a-z]{2,10})\)\s*$")


def unit_of(column: str) -> str | None:
    """The unit that a header states, as in "Stunting (%)" or "Schooling (years)"."""
    if _PERCENT.search(column):
        return POINT
    found = _UNIT.search(column)
    return found[1].removesuffix("s") if found else None


def _amount(size: float, response: str) -> str:
    unit = unit_of(response)
    return f"{abs(size):.3g} {unit}s" if unit == POINT else f"{abs(size):.3g}"


def _change(size: float, response: str) -> str:
    verb, link = ("adds", "to") if size >= 0 else ("takes", "from")
    return f"{verb} {_amount(size, response)} {link} {response}"


def _condition(factor: Factor, encoding: Encoding) -> str:
    column, level = encoding.sources[factor.variable]
    if level is not None:
        return f"{column} is {level}"
    if factor.direction == 0:
        return ""
    return f"{column} is {'above' if factor.direction > 0 else 'below'} {factor.knot:.6g}"


def _slope(slope: float, response: str, factor: Factor, encoding: Encoding, x: np.ndarray) -> str:
    """By the unit, or by a round step of a predictor in the thousands, such as an income."""
    column, spread = encoding.sources[factor.variable][0], np.ptp(x[factor.variable])
    unit, size = unit_of(column) or "unit", 1
    if spread >= _WIDE:
        size = 10 ** (int(np.log10(spread)) - 1)
        unit = f"{size:,} {unit}s"
    way = "less" if factor.direction < 0 else "more"
    return f"{_change(slope * size, response)} for each {unit} {way} of {column}"


def read_term(
    term: Sequence[Factor], coefficient: float, response: str, encoding: Encoding, x: np.ndarray
) -> str:
    """One term. Its partners are set at their medians among the rows of `x` where it is active."""
    if not term:
        return f"The expected {response} where every other term is zero."
    conditions = " and ".join(filter(None, (_condition(factor, encoding) for factor in term)))
    opening = f"Where {conditions}, this term" if conditions else "This term"
    numbers = [factor for factor in term if encoding.sources[factor.variable][1] is None]
    if not numbers:
        return f"{opening} {_change(coefficient, response)}."
    first, *partners = numbers
    if not partners:
        return f"{opening} {_slope(coefficient, response, first, encoding, x)}."

    active = np.prod([factor.at(x[factor.variable]) for factor in term], axis=0) != 0
    if not active.any():
        return f"{opening} applies, but none of these areas is such a case."
    slope, settings = coefficient, []
    for partner in partners:
        typical = np.quantile(x[partner.variable, active], 0.5, method="nearest")
        slope *= float(partner.at(typical))
        settings.append(f"{encoding.sources[partner.variable][0]} at {typical:.6g}")
    names = " and ".join(encoding.sources[partner.variable][0] for partner in partners)
    return (
        f"{opening} has a slope that depends on {names}: with {' and '.join(settings)}, typical "
        f"of those areas, it {_slope(slope, response, first, encoding, x)}."
    )


def read_equation(equation: Equation, encoding: Encoding, x: np.ndarray) -> list[str]:
    pairs = zip(equation.basis.terms, equation.coefficients.tolist(), strict=True)
    return [read_term(term, value, equation.response, encoding, x) for term, value in pairs]
