"""The tables of an analysis of areas. Pages and exports show the same frames."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.analysis import describe, findings
from core.analysis.areas import AreaAnalysis, Group
from core.analysis.table import Table
from core.data.dataset import Dataset
from core.mars.backward import gcv
from core.mars.basis import Equation
from core.mars.marsbc import ResponseModel, predict_responses

TOGETHER = "All responses"


def basis_frame(equation: Equation, x: np.ndarray) -> pd.DataFrame:
    """The terms of one model, and in how many of the areas `x` (p, n) each is not zero."""
    return pd.DataFrame(
        {
            "Term": ["", *(f"BF{k}" for k in range(1, len(equation.basis)))],
            "Basis function": equation.labels,
            "Coefficient": equation.coefficients,
            "Areas": np.count_nonzero(equation.basis.columns(x), axis=1),
        }
    )


def _per_model(
    analysis: AreaAnalysis, build: Callable[[Group, ResponseModel], pd.DataFrame]
) -> pd.DataFrame:
    frames = {
        (group.name, model.equation.response): build(group, model)
        for group in analysis.groups
        for model in group.models
    }
    return pd.concat(frames, names=["Model", "Response"]).reset_index([0, 1]).reset_index(drop=True)


def basis_table(analysis: AreaAnalysis) -> Table:
    """Tables 2, 4 and 5 of the paper."""

    def terms(group: Group, model: ResponseModel) -> pd.DataFrame:
        x = analysis.sample.x[:, group.members]
        frames = [basis_frame(model.equation, x).assign(Used=True)]
        if model.runner_up is not None:
            frames.append(basis_frame(model.runner_up, x).assign(Used=False))
        return pd.concat(frames)

    note = (
        "h(z) is z when z is positive, and 0 otherwise. Terms that are not used belong to the best "
        "hinge model where a straight line did as well."
    )
    return Table("basis_functions", "Basis functions", _per_model(analysis, terms), note)


def equation_table(analysis: AreaAnalysis) -> Table:
    def row(_: Group, model: ResponseModel) -> pd.DataFrame:
        text = str(model.equation).replace("\n    ", " ")
        return pd.DataFrame({"Equation": [text], "Choice": findings.model_finding(model)})

    return Table("equations", "Equations", _per_model(analysis, row))


def tuning_table(analysis: AreaAnalysis) -> Table:
    frame = _per_model(analysis, lambda _, model: model.tuning.table())
    note = (
        "BF is the most basis functions, MI the most predictors in one of them, and MO the least "
        "number of areas between knots."
    )
    return Table("tuning", "Settings tried", frame, note)


def validity_table(analysis: AreaAnalysis) -> Table:
    """Table 3 of the paper."""
    selection = analysis.fit.selection
    assert selection is not None
    frame = selection.table.rename(columns=lambda name: name[0].upper() + name[1:])
    frame["Problems"] = [" ".join(fit.problems) or "None" for fit in selection.fits.values()]
    note = (
        "The partition coefficient (PC) and its modified form (MPC) are 1 when every area belongs "
        "wholly to one cluster. PC falls as clusters are added, so MPC makes the choice."
    )
    return Table("validity_indices", "Validity indices", frame, note)


def fit_table(analysis: AreaAnalysis) -> Table:
    """Table 6 of the paper: each model on its own areas, by response and for all together."""
    sample, rows = analysis.sample, []
    for group in [analysis.groups[-1], *analysis.clusters]:
        if not (size := int(group.members.sum())):
            continue
        y, weight = sample.y[:, group.members], sample.weight[group.members]
        errors = y - predict_responses(group.models, sample.x[:, group.members])
        mse = np.average(errors**2, axis=1, weights=weight)
        variance = np.cov(y, aweights=weight, ddof=0).reshape(len(y), -1).diagonal()
        scores = [gcv(e, m.parameters, float(size)) for e, m in zip(mse, group.models, strict=True)]
        figures = list(zip(sample.responses, mse, variance, scores, strict=True))
        if len(y) > 1:
            figures.append((TOGETHER, mse.sum(), variance.sum(), sum(scores)))
        rows += [
            (group.name, name, size, error, 1 - error / spread if spread else np.nan, score)
            for name, error, spread, score in figures
        ]
    frame = pd.DataFrame(rows, columns=["Model", "Response", "Areas", "MSE", "R²", "GCV"])
    note = (
        f"“{TOGETHER}” adds up the responses' errors. There is no GCV where a model has as many "
        "effective parameters as areas."
    )
    if analysis.clusters:
        note = f"{findings.IN_SAMPLE_CAUTION} {note}"
    return Table("goodness_of_fit", "Goodness of fit", frame.replace(np.inf, np.nan), note)


def covariance_table(analysis: AreaAnalysis) -> Table:
    names = list(analysis.dataset.roles.responses)
    frame = pd.DataFrame(analysis.fit.covariance, columns=names)
    frame.insert(0, "Response", names, allow_duplicates=True)
    return Table("error_covariance", "Error covariance of the model for all areas", frame)


def area_columns(dataset: Dataset) -> pd.DataFrame:
    """What identifies each row."""
    frame, key = dataset.names.to_frame("Area"), dataset.roles.key
    if key is not None and key != dataset.roles.name:
        frame.insert(0, "Key", dataset.table[key])
    return frame


def membership_table(analysis: AreaAnalysis) -> Table:
    """Table A1 of the paper, with a line for every row that was read."""
    found, frame = analysis.clustering, area_columns(analysis.dataset)
    assert found is not None
    frame["Cluster"] = analysis.cluster_of_row
    for c, u in enumerate(found.membership.T):
        frame[f"Membership {c + 1}"] = analysis.per_row(u)
    frame["On the map"] = analysis.dataset.polygon >= 0
    note = "An area's memberships sum to 1. An area with missing values has none."
    return Table("memberships", "Membership of each area", frame, note)


def data_tables(dataset: Dataset) -> list[Table]:
    correlations = describe.correlation_table(dataset).reset_index(allow_duplicates=True)
    tables = [
        Table(
            "descriptive_statistics", "Descriptive statistics", describe.descriptive_table(dataset)
        ),
        Table("correlations", "Correlations", correlations),
        Table("vif", "Variance inflation factors", describe.vif_table(dataset)),
        Table("left_out", "Areas left out for missing values", dataset.left_out),
    ]
    if dataset.boundaries is not None:
        empty = dataset.polygon_names.drop(dataset.polygon[dataset.polygon >= 0])
        unplaced = area_columns(dataset)[dataset.polygon < 0]
        tables += [
            Table("rows_without_boundary", "Rows without a boundary", unplaced),
            Table("boundaries_without_row", "Boundaries without a row", empty.to_frame("Area")),
        ]
    return [table for table in tables if len(table.frame)]


def all_tables(analysis: AreaAnalysis) -> list[Table]:
    builders = [membership_table, validity_table] if analysis.clusters else []
    if analysis.groups:
        builders += [basis_table, equation_table, fit_table, tuning_table, covariance_table]
    return [build(analysis) for build in builders] + data_tables(analysis.dataset)
