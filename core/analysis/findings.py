"""What an analysis of areas found, in whole sentences of plain text."""

import math

import numpy as np

from core import __version__
from core.analysis.areas import AreaAnalysis
from core.analysis.fitting import grouped_columns
from core.analysis.settings import BY_MODELS, GROUPINGS
from core.clustering.fuzzy_mars import ROWS_PER_CLUSTER
from core.mars.marsbc import ResponseModel

CLEAR_MEMBERSHIP = 0.7
CLOSE_MPC = 0.02
NAMED_AREAS = 10
STEADY = 0.8  # an area that keeps its cluster in fewer of the resamples is uncertain
IN_SAMPLE_CAUTION = (
    "Areas are put in the cluster whose model fits them best, so clusters fit better than one "
    "model even in pure noise: only the gain beyond chance counts."
)


def count_finding(analysis: AreaAnalysis) -> str:
    """Which number of clusters the indices favour, and which is in use."""
    selection, used = analysis.fit.selection, analysis.clustering
    if selection is None or used is None:
        return analysis.fit.refusal
    best = selection.fits[selection.best]
    if len(selection.fits) == 1:
        return f"Only {best.count} clusters were fitted (PC {best.pc:.2f}, MPC {best.mpc:.2f})."
    fits = selection.fits
    sentences = [
        f"Of {min(fits)} to {max(fits)} clusters, {best.count} give the clearest split "
        f"(PC {best.pc:.2f}, MPC {best.mpc:.2f})."
    ]
    if close := [
        c for c, fit in fits.items() if fit is not best and fit.mpc > best.mpc - CLOSE_MPC
    ]:
        listed = " or ".join(map(str, close))
        sentences.append(f"With {listed} it is nearly as clear, so the number is not settled.")
    elif best.count == max(fits):
        sentences.append("That is the most that were tried, so more might be clearer still.")
    sound = [fit for fit in fits.values() if not fit.problems]
    if used.problems and sound:
        clearest = max(sound, key=lambda fit: fit.mpc)
        sentences.append(f"The clearest split without a faulty cluster has {clearest.count}.")
    if used is not best:
        sentences.append(f"You chose {used.count} instead (MPC {used.mpc:.2f}).")
    return " ".join(sentences)


def cautions(analysis: AreaAnalysis) -> list[str]:
    """What is wrong with the clusters in use."""
    if (found := analysis.clustering) is None:
        return []
    problems = found.problems
    names = analysis.dataset.names[analysis.dataset.complete][np.isin(found.labels, found.tiny)]
    if 0 < len(names) <= NAMED_AREAS:
        problems.append(f"The areas in the tiny groups are {', '.join(names)}.")
    return problems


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
        f"{len(found.labels):,} areas fall into {found.count} groups, and {clear:,} of them "
        f"belong clearly to theirs, with a membership of {CLEAR_MEMBERSHIP} or more."
    )


def stability_finding(analysis: AreaAnalysis) -> str:
    if analysis.uncertainty is None or (stability := analysis.stability) is None:
        return ""
    uncertain, resamples = int((stability.stays < STEADY).sum()), analysis.uncertainty.resamples
    if not uncertain:
        return f"Every area keeps its group in at least {STEADY:.0%} of {resamples} resamples."
    return (
        f"The group is uncertain for {uncertain:,} of {len(stability.stays):,} areas, which keep "
        f"it in under {STEADY:.0%} of {resamples} resamples."
    )


def method_caption(analysis: AreaAnalysis) -> str:
    settings = analysis.settings
    return (
        f"Areas are put in {len(analysis.clusters)} groups by {GROUPINGS[settings.grouping]} "
        f"({settings.procedure} procedure); the groups are not levels of need."
    )


def group_descriptions(analysis: AreaAnalysis) -> list[str]:
    pairs = zip(analysis.cluster_names, analysis.descriptions, strict=True)
    return [f"On average, {name} has {description}." for name, description in pairs]


def summary(analysis: AreaAnalysis) -> list[str]:
    """The findings on the clusters, the verdict first."""
    if analysis.verdict is None:
        return [analysis.fit.refusal]
    sentences = [
        str(analysis.verdict),
        count_finding(analysis),
        membership_finding(analysis),
        stability_finding(analysis),
        *cautions(analysis),
        *group_descriptions(analysis),
    ]
    return list(filter(None, sentences))


def model_finding(model: ResponseModel) -> str:
    """What kind of model was chosen, and how it compares with a straight line."""
    tuning, terms = model.tuning, len(model.equation.basis) - 1
    if terms == 0:
        return "No predictor clearly improves on the average, so the model is a constant."
    if tuning.line_score is None:
        return f"Of the {len(tuning.settings)} settings tried, this model has the least GCV."
    line, hinges = math.sqrt(tuning.line_score), math.sqrt(tuning.scores[tuning.best])
    errors = f"(cross-validated error: line {line:.3g}, hinges {hinges:.3g})"
    if model.runner_up is not None:
        return f"Hinges do not predict clearly better, so a straight line is used {errors}."
    if tuning.beats_line:
        return f"This model predicts better than a straight line {errors}."
    return f"A straight line would do about as well here, so read little into the knots {errors}."


def settings_finding(analysis: AreaAnalysis) -> str:
    """Enough to repeat the analysis."""
    settings, roles = analysis.settings, analysis.dataset.roles
    facts: dict[str, object] = {"responses": ", ".join(roles.responses)}
    if analysis.groups:
        facts["predictors"], facts["weight"] = ", ".join(roles.predictors), roles.weight or "none"
        facts["procedure"], facts["seed"] = settings.procedure, settings.seed
    if analysis.clusters:
        facts["grouping"] = GROUPINGS[settings.grouping]
        facts["clusters tried"] = f"2 to {settings.most_clusters}"
        facts["fuzziness"] = f"{settings.fuzziness:g}"
        if settings.grouping != BY_MODELS:
            facts["columns compared"] = ", ".join(grouped_columns(analysis.dataset, settings))
    if analysis.evidence is not None:
        facts["simulations"] = f"at most {settings.replicates}"
    if analysis.uncertainty is not None:
        facts["resamples"] = analysis.uncertainty.resamples
    for name, values in zip(("BF", "MI", "MO"), vars(settings.grid).values(), strict=True):
        if values:
            facts[name] = ", ".join("auto" if value is None else str(value) for value in values)
    listed = "; ".join(f"{name}: {value}" for name, value in facts.items())
    return f"The analysis was made with Gizi Atlas {__version__} ({listed})."


def setting_finding(model: ResponseModel) -> str:
    setting = model.tuning.setting
    span = "auto" if setting.min_observations is None else setting.min_observations
    return (
        f"The hinge model has BF {setting.max_basis}, MI {setting.max_interaction} and MO {span}, "
        f"with a GCV penalty of {setting.penalty:.3g} for each knot."
    )
