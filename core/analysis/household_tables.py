"""Every table of a household analysis. None has a row for a single household."""

import pandas as pd

from core.analysis.household import OBSERVED, STRONG_LOADING, HouseholdAnalysis
from core.analysis.household_areas import Placement, area_table
from core.analysis.household_findings import at_floor, bend_finding, component_meanings
from core.analysis.table import Table
from core.data.categories import NUMERIC, ORDINAL
from core.data.households import HouseholdChoices, Predictor

FEWEST_SHOWN = 5  # The figures of a smaller category would tell of single households.
_HELD_OUT = "Each row is predicted by models fitted without it, in 5-fold cross-validation."


def household_tables(
    analysis: HouseholdAnalysis, placement: Placement | None = None
) -> list[Table]:
    return [
        _categories(analysis),
        _odds_ratios(analysis),
        *([placement.table if placement else area_table(analysis)] if analysis.areas else []),
        predictor_table(analysis.choices),
        *_collinearity(analysis),
        *_components(analysis),
        *_spline(analysis),
        *_accuracy(analysis),
    ]


def _titled(frame: pd.DataFrame) -> pd.DataFrame:
    """The engine's columns under headings for a reader."""
    special = {"low": "95% low", "high": "95% high", "p": "p"}
    return frame.rename(columns=lambda name: special.get(name, name[0].upper() + name[1:]))


def _stacked(frames: dict[str, pd.DataFrame], name: str) -> pd.DataFrame:
    return pd.concat(frames, names=[name, None]).reset_index(name).reset_index(drop=True)


def predictor_table(choices: HouseholdChoices) -> Table:
    def described(predictor: Predictor) -> str:
        shown = [
            c.value if c.label == c.value else f"{c.label} ({c.value})"
            for c in predictor.categories
            if not c.missing and predictor.level != NUMERIC
        ]
        return (" < " if predictor.level == ORDINAL else ", ").join(shown)

    rows = [
        (p.column, p.level, described(p), ", ".join(c.value for c in p.categories if c.missing))
        for p in choices.predictors
    ]
    frame = pd.DataFrame(rows, columns=["Predictor", "Level", "Categories", "Read as missing"])
    note = "Nominal categories have no order, ordinal ones keep theirs, and numbers stay in scale."
    return Table("predictors", "Predictors and their levels", frame, note)


def _categories(analysis: HouseholdAnalysis) -> Table:
    found = _stacked(analysis.categories, "Predictor")
    shown = found["rows"] >= FEWEST_SHOWN
    frame = found[["Predictor", "group", "rows"]].set_axis(
        ["Predictor", "Category", "Rows"], axis=1
    )
    frame["Observed at risk (%)"] = 100 * found[OBSERVED].where(shown)
    frame["Predicted risk (%)"] = 100 * found[analysis.model].where(shown)
    note = (
        f"Predicted risk is the mean that the model “{analysis.model}” gives the category's own "
        "rows, which differ in the other predictors too. Numbers are cut into bands, and "
        f"categories of under {FEWEST_SHOWN} rows are hidden."
    )
    return Table("risk_by_category", "Risk by category", frame, note)


def _odds_ratios(analysis: HouseholdAnalysis) -> Table:
    note = (
        "These come from plain logistic regression, with the other predictors alike. Above 1, the "
        "odds of being at risk are higher. They show association, not cause. "
        f"{bend_finding(analysis)}"
    ).strip()
    return Table("odds_ratios", "Odds ratios", _titled(analysis.study.odds_ratios), note)


def _collinearity(analysis: HouseholdAnalysis) -> list[Table]:
    association = analysis.association.rename_axis("Predictor").reset_index(allow_duplicates=True)
    return [
        Table(
            "association",
            "Association between predictors",
            association,
            "Cramér's V runs from 0 (unrelated) to 1 (one fixes the other). It is unweighted, "
            "and numbers are cut into bands for it.",
        ),
        Table(
            "vif_before",
            "VIF before CATPCA",
            analysis.vif,
            f"The generalised VIF per degree of freedom, from {analysis.vif_rows:,} complete rows, "
            "is 1 for a predictor unrelated to the others. After CATPCA every component has 1.",
        ),
    ]


def _components(analysis: HouseholdAnalysis) -> list[Table]:
    components = analysis.study.spline.components
    values, meanings = components.eigenvalues, list(component_meanings(analysis).values())
    summary = pd.DataFrame(
        {
            "Component": [f"Z{k + 1}" for k in range(len(values))],
            "Eigenvalue": values,
            "Variance (%)": 100 * values / len(values),
            "Cumulative (%)": 100 * values.cumsum() / len(values),
            "Meaning": meanings + ["Not used."] * (len(values) - len(meanings)),
        }
    )
    loadings = components.loadings
    strong = [
        ", ".join(row.index[row.abs() >= STRONG_LOADING]) for _, row in analysis.loadings.iterrows()
    ]
    loadings = loadings.assign(**{"Accounted for (%)": 100 * components.vaf, "Strong on": strong})
    return [
        Table("components", "Components", summary),
        Table(
            "loadings",
            "Loadings",
            loadings.reset_index(names="Variable"),
            f"A loading is a correlation with a component. It is strong if it rounds to "
            f"±{STRONG_LOADING:.2f} or beyond.",
        ),
        Table(
            "quantifications",
            "Quantifications",
            _titled(components.quantifications),
            "CATPCA puts this number in each category's place. It says how categories resemble "
            "each other in the other predictors, not how risky they are.",
        ),
    ]


def _spline(analysis: HouseholdAnalysis) -> list[Table]:
    spline = analysis.study.spline
    coefficients = _titled(spline.coefficients).assign(VIF=[float("nan"), *spline.vif])
    ratio = spline.lr_test
    tests = pd.DataFrame(
        [
            (f"Headline: {spline.test}", None, None, spline.p_value),
            (
                "Likelihood ratio, taking the knots as given",
                *map(ratio.get, ("statistic", "df", "p")),
            ),
        ],
        columns=["Test", "Statistic", "Degrees of freedom", "p"],
    ).astype({"Statistic": float, "Degrees of freedom": "Int64"})
    limit = " No shuffle did as well as the data, so its p is an upper bound." * at_floor(analysis)
    if pd.isna(spline.p_value):
        limit = " There are too few clusters to test."
    curves = {name: spline.curve(k) for k, name in enumerate(spline.components.names)}
    return [
        Table(
            "gcv",
            "GCV by number of knots",
            _titled(spline.gcv_table),
            "Each component gets this many knots. The least GCV is chosen.",
        ),
        Table(
            "tests",
            "Tests of the whole model",
            tests,
            f"Quote the headline test: one that takes the knots as given rejects too often.{limit}",
        ),
        Table(
            "coefficients",
            "Coefficients",
            coefficients,
            "h(x) is x when x is above 0, and otherwise 0. The Wald tests take the knots as given, "
            "so their p-values are too small. A component and its own knots always raise each "
            "other's VIF.",
        ),
        Table(
            "risk_curves",
            "Risk along each component",
            _titled(_stacked(curves, "Component")),
            "The other components are at their mean. The 95% interval takes the knots as given.",
        ),
    ]


def _accuracy(analysis: HouseholdAnalysis) -> list[Table]:
    counts = analysis.counts
    confusion = pd.DataFrame(
        {
            "In fact": ["At risk", "Not at risk"],
            "Flagged": counts[["found", "false alarms"]].round().to_numpy(dtype=int),
            "Not flagged": counts[["missed", "cleared"]].round().to_numpy(dtype=int),
        }
    )
    weighted = " Counts are weighted, and rounded." if analysis.choices.weight else ""
    baseline = {
        "model": "Always the majority",
        "accuracy": analysis.majority,
        "AUC": 0.5,
        "Brier": analysis.share * (1 - analysis.share),
    }
    comparison = pd.concat([analysis.study.comparison, pd.DataFrame([baseline])], ignore_index=True)
    return [
        Table(
            "comparison",
            "Model comparison",
            _titled(comparison),
            "Accuracy (at a threshold of 50%), AUC and Brier score are cross-validated. Lower is "
            "better for AIC and Brier score. The last row gives everyone the overall risk.",
        ),
        Table(
            "confusion",
            "Confusion matrix",
            confusion,
            f"The model “{analysis.model}” flags a risk of {counts['threshold']:.0%} or more. "
            f"{_HELD_OUT}{weighted}",
        ),
        Table("roc", "ROC curves", _titled(_stacked(analysis.roc, "Model")), _HELD_OUT),
        Table(
            "calibration",
            "Calibration",
            _titled(_stacked(analysis.calibration, "Model")),
            f"On the diagonal, predicted risks can be taken at face value. {_HELD_OUT}",
        ),
    ]
