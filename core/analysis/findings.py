"""What an analysis of areas found, in whole sentences of plain text."""

import math

from core.analysis.areas import AreaAnalysis
from core.analysis.settings import BY_MODELS, GROUPINGS
from core.clustering.fuzzy_mars import ROWS_PER_CLUSTER
from core.mars.marsbc import ResponseModel

CLEAR_MEMBERSHIP = 0.7
IN_SAMPLE_CAUTION = (
    "Areas are put in the cluster whose model fits them best, so clusters fit better than one "
    "model even in pure noise. The gain in this table does not show that clusters exist."
)


def count_finding(analysis: AreaAnalysis) -> str:
    """Which number of clusters the indices favour, and which is in use."""
    selection, used = analysis.fit.selection, analysis.clustering
    if selection is None or used is None:
        return analysis.fit.refusal
    best = selection.fits[selection.best]
    if len(selection.fits) == 1:
        return f"Only {best.count} clusters were fitted (PC {best.pc:.2f}, MPC {best.mpc:.2f})."
    favoured = (
        f"Of {min(selection.fits)} to {max(selection.fits)} clusters, {best.count} give the "
        f"clearest split (PC {best.pc:.2f}, MPC {best.mpc:.2f})."
    )
    if used is best:
        return favoured
    return f"{favoured} You chose {used.count} instead (MPC {used.mpc:.2f})."


def cautions(analysis: AreaAnalysis) -> list[str]:
    """What is wrong with the clusters in use."""
    return analysis.clustering.problems if analysis.clustering else []


def limit_finding(analysis: AreaAnalysis) -> str:
    """Why some numbers of clusters were not tried, if any."""
    selection = analysis.fit.selection
    if selection is None or not selection.too_many:
        return ""
    rows, most = len(analysis.sample), max(selection.fits)
    if analysis.settings.grouping != BY_MODELS:
        return f"{rows} areas are too few for more than {most} clusters."
    return (
        f"{rows} areas are too few for more than {most} clusters, because each cluster needs "
        f"about {ROWS_PER_CLUSTER} areas for its own models."
    )


def membership_finding(analysis: AreaAnalysis) -> str:
    """How the areas divide, and how many belong clearly to their cluster."""
    found = analysis.clustering
    if found is None:
        return analysis.fit.refusal
    clear = int((found.membership.max(axis=1) >= CLEAR_MEMBERSHIP).sum())
    return (
        f"{len(found.labels):,} areas fall into {found.count} clusters, and {clear:,} of them "
        f"belong clearly to theirs, with a membership of {CLEAR_MEMBERSHIP} or more."
    )


def method_caption(analysis: AreaAnalysis) -> str:
    settings = analysis.settings
    return f"Clusters by {GROUPINGS[settings.grouping]}, {settings.procedure} procedure."


def model_finding(model: ResponseModel) -> str:
    """What kind of model was chosen, and how it compares with a straight line."""
    tuning, terms = model.tuning, len(model.equation.basis) - 1
    if terms == 0:
        return "No predictor improves on the average, so the model is a constant."
    if tuning.line_score is None:
        return f"Of the {len(tuning.settings)} settings tried, this model has the least GCV."
    line, hinges = math.sqrt(tuning.line_score), math.sqrt(tuning.scores[tuning.best])
    errors = f"(cross-validated error: line {line:.3g}, hinges {hinges:.3g})"
    if model.runner_up is not None:
        return f"Hinges do not predict clearly better, so a straight line is used {errors}."
    if tuning.line_suffices:
        return f"A straight line would do as well here, so read little into the knots {errors}."
    return f"This model predicts better than a straight line in every predictor {errors}."


def setting_finding(model: ResponseModel) -> str:
    setting = model.tuning.setting
    span = "auto" if setting.min_observations is None else setting.min_observations
    return (
        f"The hinge model has BF {setting.max_basis}, MI {setting.max_interaction} and MO {span}, "
        f"with a GCV penalty of {setting.penalty:.3g} for each knot."
    )
