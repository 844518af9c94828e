"""What a household analysis found, in plain words."""

import pandas as pd

from core.analysis.describe import SIGNIFICANCE
from core.analysis.household import OBSERVED, HouseholdAnalysis
from core.data.categories import NUMERIC
from core.data.reading import listed, quoted
from core.household.coding import MISSING
from core.household.spline import PERMUTATIONS, PERMUTED
from core.household.study import SPLINE

ENOUGH_ROWS = 50  # for a category to be named in a finding
UNSEEN_SHARE = 0.1  # of a predictor's variance, accounted for by the components
SAME_BRIER = 0.01  # Scores within this share of each other are a tie in practice.


def household_findings(analysis: HouseholdAnalysis) -> list[str]:
    """The headline first."""
    found: list[str | None] = [_headline(analysis), _relation(analysis)]
    if analysis.related:
        found += [_widest_gap(analysis), _largest_odds(analysis), bend_finding(analysis)]
    return [*filter(None, found), _skill(analysis), winner_finding(analysis)]


def household_notes(analysis: HouseholdAnalysis) -> list[str]:
    """All that was set aside, repaired or assumed."""
    components = analysis.study.spline.components
    hidden = [
        f"The components hold only {share:.0%} of the variance of {quoted(str(name))}, so the "
        "spline can hardly see it; use more components, or go by the other three models."
        for name, share in components.vaf.items()
        if share < UNSEEN_SHARE
    ]
    return [*analysis.notes, *hidden, *components.notes, *analysis.study.rivals.dummies.notes]


def bend_finding(analysis: HouseholdAnalysis) -> str:
    if not analysis.bent:
        return ""
    return (
        f"Risk does not follow a straight line along {listed(map(quoted, analysis.bent))}, so one "
        "odds ratio misleads there; read the bands under “Risk by category”."
    )


def at_floor(analysis: HouseholdAnalysis) -> bool:
    """Whether no shuffle did as well as the data, so that the p-value is only an upper bound."""
    spline = analysis.study.spline
    return spline.test == PERMUTED and spline.p_value <= 1 / (PERMUTATIONS + 1)


def _headline(analysis: HouseholdAnalysis) -> str:
    choices = analysis.choices
    meaning = f"{quoted(str(choices.response))} is {' or '.join(map(quoted, choices.at_risk))}"
    share = f"{analysis.share:.1%}{' when weighted' if choices.weight else ''}"
    rows = "synthetic rows" if analysis.synthetic else "rows"
    return (
        f"{analysis.rows_at_risk:,} of {analysis.rows:,} {rows} ({share}) are at risk, meaning "
        f"that {meaning}."
    )


def _relation(analysis: HouseholdAnalysis) -> str:
    p = analysis.study.spline.p_value
    if pd.isna(p):
        return (
            "There are too few clusters to test whether the predictors go with risk, so go by the "
            "accuracy on unseen rows."
        )
    value = "p < 0.001" if p < 0.001 else f"p {'≤' if at_floor(analysis) else '='} {p:.3f}"
    if analysis.related:
        return f"The predictors go with risk more than chance would explain ({value})."
    return (
        f"The spline finds no clear link between the predictors and risk ({value}), so the "
        "differences between categories and between areas may be chance."
    )


def _widest_gap(analysis: HouseholdAnalysis) -> str | None:
    gaps = []
    for name, table in analysis.categories.items():
        sure = table[(table["rows"] >= ENOUGH_ROWS) & (table["group"] != MISSING)]
        if len(shares := sure.set_index("group")[OBSERVED]) > 1:
            sentence = (
                f"The share at risk differs most by {quoted(name)}: {shares.max():.0%} for "
                f"{quoted(shares.idxmax())} against {shares.min():.0%} for "
                f"{quoted(shares.idxmin())}."
            )
            gaps.append((shares.max() - shares.min(), sentence))
    return max(gaps)[1] if gaps else None


def _largest_odds(analysis: HouseholdAnalysis) -> str | None:
    """The best of many is picked, so the level is shared out between them (Bonferroni)."""
    table = analysis.study.odds_ratios
    clear = table[
        (table["p"] < SIGNIFICANCE / max(len(table), 1))
        & (table["against"] != "")
        & ~table["category"].str.startswith("(missing")
    ]
    if clear.empty or analysis.study.notes:
        return None
    row = clear.loc[pd.concat([clear["low"], 1 / clear["high"]], axis=1).max(axis=1).idxmax()]
    return (
        f"With the other predictors alike, the clearest contrast between categories is in "
        f"{quoted(row['variable'])}: {quoted(row['category'])} has {row['odds ratio']:.2f} times "
        f"the odds of {quoted(row['against'])} (95% interval {row['low']:.2f} to "
        f"{row['high']:.2f})."
    )


def _skill(analysis: HouseholdAnalysis) -> str:
    scores = analysis.study.comparison.set_index("model").loc[analysis.model]
    return (
        f"On rows that it had not seen, the model “{analysis.model}” is right for "
        f"{scores['accuracy']:.1%}, where always guessing the majority is right for "
        f"{analysis.majority:.1%}, and its AUC is {scores['AUC']:.2f} (0.5 is chance, 1 is "
        "perfect)."
    )


def winner_finding(analysis: HouseholdAnalysis) -> str:
    scores, winner = analysis.study.comparison.set_index("model"), analysis.study.winner
    brier = scores["Brier"]
    if brier[winner] >= analysis.share * (1 - analysis.share):
        return "None of the four models predicts better than giving every row the same risk."
    other = brier.drop(SPLINE).idxmin() if winner == SPLINE else SPLINE
    close = brier[other] - brier[winner] <= SAME_BRIER * brier[other]
    figures = f"Brier score {brier[winner]:.4f} against {brier[other]:.4f}, lower is better"
    ending = ", though the gap is too small to matter" if close else ""
    if winner == SPLINE:
        return f"The spline predicts best, ahead of “{other}” ({figures}){ending}."
    return f"“{winner}” predicts better than the spline ({figures}){ending}."


def threshold_finding(analysis: HouseholdAnalysis) -> str:
    counts = analysis.counts
    found, missed, alarms, cleared = counts[["found", "missed", "false alarms", "cleared"]]
    total = found + missed + alarms + cleared
    return (
        f"Flagging a risk of {counts['threshold']:.0%} or more flags "
        f"{(found + alarms) / total:.1%} of all rows, finds {found / (found + missed):.1%} of "
        f"those at risk, and is right for {(found + cleared) / total:.1%}; always guessing the "
        f"majority is right for {analysis.majority:.1%}."
    )


def component_meanings(analysis: HouseholdAnalysis) -> dict[str, str]:
    """For each component, what a high score goes with, strongest variable first."""
    components = analysis.study.spline.components
    values = components.quantifications.query("rows > 0 and category != @MISSING")

    def high_end(variable: str, loading: float) -> str:
        if analysis.choices.levels[variable] == NUMERIC:
            return f"{'higher' if loading > 0 else 'lower'} {quoted(variable)}"
        own = values[values["variable"] == variable]
        signed = own["quantification"] * loading
        ends = own["category"][signed >= signed.max() - 1e-9]
        return f"{quoted(variable)} at {listed(map(quoted, ends), limit=3)}"

    meanings = {}
    for name, loadings in components.loadings.items():
        ranked = loadings.sort_values(key=abs, ascending=False)
        strong = analysis.strong(name)
        if strong.empty:
            nearest = high_end(ranked.index[0], ranked.iloc[0])
            meanings[name] = f"No variable loads strongly; the nearest is {nearest}."
        else:
            ends = "; ".join(high_end(*pair) for pair in strong.items())
            meanings[name] = f"A high score goes with {ends}."
    return meanings
