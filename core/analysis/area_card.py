"""One area: its values, its memberships, and why the model expects what it does."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from core.analysis.areas import AreaAnalysis, Group
from core.analysis.findings import STEADY
from core.data.labels import as_text
from core.mars.attribution import contributions
from core.mars.marsbc import predict_responses
from core.mars.sample import Sample


@dataclass(frozen=True, eq=False)
class Scenario:
    expected: pd.DataFrame  # by response: now, with the change, and the difference
    cautions: list[str]


@dataclass(frozen=True, eq=False)
class AreaCard:
    analysis: AreaAnalysis
    row: int  # in the table

    @property
    def name(self) -> str:
        return self.analysis.dataset.names[self.row]

    @cached_property
    def position(self) -> int | None:
        """Among the modelled rows."""
        complete = self.analysis.dataset.complete
        modelled = complete[self.row] and self.analysis.groups
        return int(complete[: self.row].sum()) if modelled else None

    @cached_property
    def group(self) -> Group | None:
        """Whose model explains the area: its cluster's only if the clusters are supported."""
        analysis = self.analysis
        if self.position is None:
            return None
        if analysis.verdict and analysis.verdict.standing == "supported":
            return next(group for group in analysis.clusters if group.members[self.position])
        return analysis.groups[-1]

    @property
    def summary(self) -> str:
        analysis, found = self.analysis, self.analysis.clustering
        if not analysis.dataset.complete[self.row]:
            lacking = analysis.dataset.left_out["Missing values"][self.row]
            return f"{self.name} is left out of the models, because it lacks {lacking}."
        if found is None or self.position is None:
            return ""
        shares = zip(analysis.cluster_names, found.membership[self.position], strict=True)
        own = found.labels[self.position]
        said = [
            f"{self.name} is in {analysis.cluster_names[own]}, whose areas on average have "
            f"{analysis.descriptions[own]}.",
            f"Its memberships are {', '.join(f'{u:.2f} of {name}' for name, u in shares)}.",
        ]
        if analysis.stability is not None:
            stays = analysis.stability.stays[self.position]
            doubt = ", so its group is uncertain" if stays < STEADY else ""
            said.append(f"It stays there in {stays:.0%} of the resamples{doubt}.")
        return " ".join(said)

    def responses(self) -> pd.DataFrame:
        analysis, names = self.analysis, list(self.analysis.dataset.roles.responses)
        values = analysis.dataset.values[names]
        frame = pd.DataFrame({"Observed": values.loc[self.row], "Mean of all areas": values.mean()})
        if self.group is not None:
            frame["Expected"] = analysis.expected[:, self.position]
            frame["Observed - expected"] = frame["Observed"] - frame["Expected"]
            if self.group.cluster is not None:
                frame["Expected in its cluster"] = predict_responses(self.group.models, self._point)
        return frame.reset_index(names="Response")

    def predictors(self) -> pd.DataFrame:
        """With what each adds to the expected responses, beside the average area of `group`."""
        dataset, names = self.analysis.dataset, list(self.analysis.dataset.roles.predictors)
        written = {name: as_text(dataset.table[name].iloc[[self.row]]).iloc[0] for name in names}
        frame = pd.DataFrame({"Value": pd.Series(written, dtype="str")})
        frame["Mean of all areas"] = dataset.values[dataset.numeric_predictors].mean()
        for model in self.group.models if self.group else ():
            parts = contributions(model.equation, self._own_areas, self._point[:, 0])
            frame[f"Adds to {dataset.short_names[model.equation.response]}"] = parts
        return frame.reset_index(names="Predictor")

    def what_if(self, changes: Mapping[str, float | str]) -> Scenario:
        """What the model expects of an area like this one but for `changes`: an association."""
        assert self.group is not None
        dataset, sample = self.analysis.dataset, self._own_areas
        changed = sample.encoding.apply(dataset.values.iloc[[self.row]].assign(**changes))
        now, then = (predict_responses(self.group.models, x)[:, 0] for x in (self._point, changed))
        cautions = []
        seen = dataset.values[dataset.complete][self.group.members]
        for column, value in changes.items():
            if isinstance(value, str):
                if not (seen[column] == value).any():
                    cautions.append(
                        f"No area of this model has {column} {value}, so this is a guess."
                    )
                continue
            low, high = seen[column].min(), seen[column].max()
            if not low <= value <= high:
                cautions.append(
                    f"{column} runs only from {low:g} to {high:g} in the areas of this model, so "
                    f"the figures for {value:g} are a guess outside the data."
                )
        used = {
            sample.encoding.sources[factor.variable][0]
            for model in self.group.models
            for term in model.equation.basis.terms
            for factor in term
        }
        cautions += [
            f"The model of “{self.group.name}” does not use {column}, so changing it makes no "
            "difference here. That does not show that it is unimportant."
            for column in changes
            if column not in used
        ]
        if (then < 0)[sample.y.min(axis=1) >= 0].any():
            cautions.append("A value below zero shows that the model does not hold here.")
        figures = {"Expected now": now, "With the change": then, "Difference": then - now}
        return Scenario(pd.DataFrame({"Response": sample.responses} | figures), cautions)

    @cached_property
    def _point(self) -> np.ndarray:
        return self.analysis.sample.x[:, self.position, None]

    @cached_property
    def _own_areas(self) -> Sample:
        assert self.group is not None
        return self.analysis.sample_of(self.group)
