"""The tables of an analysis of areas. Pages and exports show the same frames."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from core.analysis import findings
from core.analysis.areas import AreaAnalysis, Group
from core.analysis.geography_tables import geography_tables
from core.analysis.priority import priority_table
from core.analysis.profiles import importance_table, profile_table
from core.analysis.settings import BY_MODELS
from core.analysis.table import Table, area_columns, weight_note
from core.clustering.partition import Clustering
from core.mars.backward import gcv
from core.mars.basis import Equation, Factor
from core.mars.inputs import effective_rows
from core.mars.marsbc import ResponseModel, predict_responses
from core.mars.reading import read_equation
from core.mars.sample import Sample

TOGETHER = "All responses"
OWN_MODELS = "All groups together"
# Hennig's (2007) reading of a cluster's mean Jaccard overlap with its refits.
OVERLAP_LIMITS = (0.6, 0.75, 0.85)
OVERLAP_WORDS = np.array(["Unstable", "Doubtful", "Stable", "Very stable"])


def _applies(term: tuple[Factor, ...], sample: Sample) -> np.ndarray:
    """A hinge or a category picks out some areas. A straight slope holds in all of them."""
    applies = np.ones(len(sample), dtype=bool)
    for factor in term:
        if factor.direction or sample.encoding.sources[factor.variable][1] is not None:
            applies &= factor.at(sample.x[factor.variable]) != 0
    return applies


def basis_frame(equation: Equation, sample: Sample) -> pd.DataFrame:
    """The terms of one model, and how many of the areas each applies to."""
    return pd.DataFrame(
        {
            "Term": ["", *(f"BF{k}" for k in range(1, len(equation.basis)))],
            "Basis function": equation.labels,
            "Coefficient": equation.coefficients,
            "Areas": [_applies(term, sample).sum() for term in equation.basis.terms],
            "In words": read_equation(equation, sample.encoding, sample.x),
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
        sample = analysis.sample_of(group)
        frames = [basis_frame(model.equation, sample).assign(Used=True)]
        if model.runner_up is not None:
            frames.append(basis_frame(model.runner_up, sample).assign(Used=False))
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


def _faults(fit: Clustering) -> str:
    counts = {
        "collapsed": len({*sum(fit.twins, ())}),
        "empty": len(fit.empty),
        "tiny": len(fit.tiny),
    }
    return ", ".join(f"{count} {kind}" for kind, count in counts.items() if count) or "None"


def validity_table(analysis: AreaAnalysis) -> Table:
    """Table 3 of the paper."""
    selection = analysis.fit.selection
    assert selection is not None
    frame = selection.table.rename(columns=lambda name: name[0].upper() + name[1:])
    if (evidence := analysis.evidence) is not None:
        for place, index in ((2, "PC"), (4, "MPC")):
            chance = evidence.chance(index.lower())
            ends = zip(chance.min(axis=0), chance.max(axis=0), strict=True)
            frame.insert(place, f"{index} by chance", [f"{a:.2f} to {b:.2f}" for a, b in ends])
    frame["Problems"] = [_faults(fit) for fit in selection.fits.values()]
    note = (
        "The partition coefficient (PC) and its modified form (MPC) are 1 when every area belongs "
        "wholly to one cluster. PC falls as clusters are added, so MPC makes the choice."
    )
    if evidence is not None:
        note += (
            " “By chance” is the range in simulated data without clusters. No simulation matches "
            f"real errors exactly, so the data's MPC must lead by more than {evidence.margin:.1g}."
        )
    return Table("validity_indices", "Validity indices", frame, note)


def cluster_table(analysis: AreaAnalysis) -> Table:
    frame = pd.DataFrame(
        {
            "Group": analysis.cluster_names,
            "Areas": [int(group.members.sum()) for group in analysis.clusters],
        }
    )
    observed, expected = map(analysis.cluster_means, (analysis.sample.y, analysis.expected))
    for r, name in enumerate(analysis.sample.responses):
        frame[f"Mean {name}"], frame[f"Expected {name}"] = observed[:, r], expected[:, r]
    note = "“Expected” is what the model for all areas gives for an area's predictors."
    if (stability := analysis.stability) is not None:
        frame["Overlap"] = stability.overlap
        frame["Stability"] = OVERLAP_WORDS[np.searchsorted(OVERLAP_LIMITS, stability.overlap)]
        note += (
            " Overlap is the share of areas that a group has in common with itself when the "
            "analysis is repeated on resamples. A stable group need not be a real cluster."
        )
    return Table("groups", "The groups", frame, note + weight_note(analysis.dataset))


def effect_table(analysis: AreaAnalysis) -> Table:
    frames = [effects.contrasts.assign(group=group.name) for group, effects in analysis.effects]
    names = {
        "group": "Model",
        "response": "Response",
        "predictor": "Predictor",
        "start": "From",
        "end": "To",
        "estimate": "Difference",
        "low": "90% from",
        "high": "90% to",
    }
    frame = pd.concat(frames, ignore_index=True)
    # A predictor that is hardly ever selected would otherwise show as exactly "0 to 0".
    unused = (frame[["estimate", "low", "high"]].fillna(0).abs() < 1e-9).all(axis=1)
    frame.loc[unused, ["estimate", "low", "high"]] = np.nan
    readings = np.select(
        [unused, frame["low"].isna(), frame["low"] > 0, frame["high"] < 0],
        ["None found", "Not resampled", "Higher", "Lower"],
        "Not clear",
    )
    note = (
        "The difference in the expected response between a low and a high value of the predictor "
        "(the quartiles of the model's own areas), with the other predictors as they are. The "
        "intervals come from resampling that refits memberships and knots. Where none is found, a "
        "small effect is not ruled out."
    )
    frame = frame[list(names)].rename(columns=names).assign(Reading=readings)
    return Table("effects", "Effects", frame, note)


def _fit_rows(name: str, rows: Sample, fitted: np.ndarray, parameters: np.ndarray) -> pd.DataFrame:
    mse = np.average((rows.y - fitted) ** 2, axis=1, weights=rows.weight)
    variance = np.cov(rows.y, aweights=rows.weight, ddof=0).reshape(len(mse), -1).diagonal()
    scores = [gcv(e, c, effective_rows(rows.weight)) for e, c in zip(mse, parameters, strict=True)]
    frame = pd.DataFrame({"MSE": mse, "R²": variance, "GCV": scores}, index=list(rows.responses))
    if len(frame) > 1:
        frame = pd.concat([frame, frame.sum().to_frame(TOGETHER).T])
    frame["R²"] = 1 - frame["MSE"] / frame["R²"]
    frame = frame.replace([np.inf, -np.inf], np.nan).reset_index(names="Response")
    frame.insert(0, "Model", name)
    frame.insert(2, "Areas", len(rows))
    return frame


def fit_table(analysis: AreaAnalysis) -> Table:
    """Table 6 of the paper: each model on its own areas, by response and for all together."""
    sample, frames, parameters = analysis.sample, [], []
    for group in [analysis.groups[-1], *analysis.clusters]:
        parameters.append(np.array([model.parameters for model in group.models]))
        if len(rows := analysis.sample_of(group)):
            fitted = predict_responses(group.models, rows.x)
            frames.append(_fit_rows(group.name, rows, fitted, parameters[-1]))
    note = (
        f"“{TOGETHER}” adds up the responses' errors. There is no GCV where a model has as many "
        "effective parameters as areas."
    )
    if (found := analysis.clustering) is not None:
        whole = frames[0]
        own = _fit_rows(OWN_MODELS, sample, found.fitted(sample.x), np.sum(parameters[1:], axis=0))
        own["R² gain"] = own["R²"] - whole["R²"]
        if (evidence := analysis.evidence) is not None:
            # Chance may split along either response, so only the whole range is a fair comparison.
            removed = evidence.chance("removed")[:, evidence.counts.index(found.count)]
            errors = whole["MSE"][: removed.shape[1]].clip(1e-300)
            removed = np.column_stack([removed, np.average(removed, axis=1, weights=errors)])
            gains = removed[:, : len(own)] * (1 - whole["R²"].to_numpy())
            own["By chance from"], own["By chance to"] = gains.min(axis=0), gains.max(axis=0)
            note += " A gain just past the range by chance is no proof: the verdict decides."
        frames.insert(1, own)
        if analysis.settings.grouping == BY_MODELS:
            note = f"{findings.IN_SAMPLE_CAUTION} {note}"
    note += weight_note(analysis.dataset)
    return Table("goodness_of_fit", "Goodness of fit", pd.concat(frames, ignore_index=True), note)


def covariance_table(analysis: AreaAnalysis) -> Table:
    names = list(analysis.dataset.roles.responses)
    frame = pd.DataFrame(analysis.fit.covariance, columns=names)
    frame.insert(0, "Response", names, allow_duplicates=True)
    return Table("error_covariance", "Error covariance of the model for all areas", frame)


def membership_table(analysis: AreaAnalysis) -> Table:
    """Table A1 of the paper, with a line for every row that was read."""
    found, frame = analysis.clustering, area_columns(analysis.dataset)
    assert found is not None
    frame[analysis.noun] = analysis.cluster_of_row
    for name, u in zip(analysis.cluster_names, found.membership.T, strict=True):
        frame[f"Membership of {name}"] = analysis.per_row(u)
    if analysis.stability is not None:
        frame["Stays in resamples"] = analysis.per_row(analysis.stability.stays)
    frame["On the map"] = analysis.dataset.polygon >= 0
    note = "An area's memberships sum to 1. An area with missing values has none."
    return Table("memberships", "Membership of each area", frame, note)


def model_tables(analysis: AreaAnalysis) -> list[Table]:
    """The tables that come from the models. `data_tables` has the others."""
    builders = (
        [cluster_table, profile_table, membership_table, validity_table]
        if analysis.clusters
        else []
    )
    if analysis.groups:
        builders += [basis_table, equation_table, effect_table, importance_table, fit_table]
        builders += [tuning_table, covariance_table]
    tables = [build(analysis) for build in [priority_table, *builders]]
    return tables + (geography_tables(analysis, analysis.geography) if analysis.geography else [])
