"""The Word report: findings, then maps and tables, then the data and the method."""

from dataclasses import replace
from datetime import date

from core.analysis import findings
from core.analysis.areas import ALL_AREAS, AreaAnalysis
from core.analysis.household import HouseholdAnalysis
from core.analysis.household_areas import MEAN_RISK
from core.analysis.household_findings import threshold_finding
from core.analysis.settings import BY_MODELS
from core.analysis.table import Table
from core.data.dataset import Dataset
from core.data.reading import listed
from core.export.cells import codes_as_text
from core.export.contents import Contents, Part
from core.export.report_document import Document
from core.export.report_findings import CLEAR, main_maps, subject
from core.figures import models
from core.figures.charts import Chart
from core.figures.clusters import map_layers
from core.figures.household import household_charts, risk_layer
from core.figures.layers import Layer
from core.figures.print_chart import chart_bytes
from core.figures.print_map import map_bytes
from core.monitor import SILENT, Monitor

_LONG_TABLE, _MOST_NAMED = 60, 100
_TALLEST_CHART = 1500  # pixels; a taller one would be too small to read on a page
_MODELS = (
    "The responses were modelled together by multivariate adaptive regression splines for "
    "correlated continuous responses (MARSBC). A model is a sum of basis functions, which let a "
    "slope change at a knot or depend on another predictor. The models describe areas, so they "
    "say nothing certain about single children."
)
_CLUSTERS = (
    "Fuzzy clustering (MABFCMRS) gave each cluster its own models, and each area a membership by "
    "how well those fit it. The modified partition coefficient (MPC) ranks the numbers of "
    "clusters. The method divides even pure noise, so clusters count as supported only if they "
    "beat those found in simulated data without clusters."
)
_HOUSEHOLDS = (
    "Categorical principal component analysis (CATPCA) condensed the predictors into components, "
    "and a logistic regression with a linear spline in each component gave the risk. It was "
    "compared with three other models on rows that none of them had seen."
)


def report_bytes(contents: Contents, monitor: Monitor = SILENT) -> bytes:
    return _Report(contents, monitor).write()


class _Report:
    def __init__(self, contents: Contents, monitor: Monitor) -> None:
        self.contents, self.style, self.monitor = contents, contents.project.style, monitor
        self.pictures = 0
        areas = contents.project.areas
        title = "Household risk"
        if areas:
            title = f"{subject(areas, 'results')} by area"
            title = (
                title[0].upper() + title[1:] + ", and household risk" * bool(contents.households)
            )
        sources, today = " and ".join(part.source for part in contents.parts), date.today()
        subtitle = f"{today.day} {today:%B %Y}. Data: {sources}"
        self.document = Document(title, subtitle, contents.warning)

    def write(self) -> bytes:
        contents, document = self.contents, self.document
        areas, households = contents.project.areas, contents.project.households
        document.heading("Findings")
        for part in contents.parts:
            for question, said in part.answers.items():
                document.heading(question, 2)
                document.bullets(said)
        if areas and contents.areas:
            self._where(areas, contents.areas)
            self._models(areas, contents.areas)
            self._clusters(areas, contents.areas)
            self._data(areas.dataset, contents.areas)
        if households and contents.households:
            self._households(households, contents.households)
        document.heading("Methods")
        if areas and contents.areas:
            clustered = bool(areas.clusters) and areas.settings.grouping == BY_MODELS
            said = [_MODELS] * bool(areas.groups) + [_CLUSTERS] * clustered
            for paragraph in [*said, contents.areas.method]:
                document.text(paragraph)
        if contents.households:
            document.text(_HOUSEHOLDS)
            document.text(contents.households.method)
        return document.content()

    def _where(self, analysis: AreaAnalysis, part: Part) -> None:
        self.document.heading("Priority areas and maps")
        table = part.tables["priority_list"]
        if table.frame.empty:
            self.document.text(f"No area meets the rule for the priority list. {table.note}")
        smoothed = [f"Smoothed {name}" for name in analysis.dataset.short_names.values()]
        frame = table.frame.drop(columns=["Key", analysis.noun, *smoothed], errors="ignore")
        self.document.table(replace(table, frame=frame))
        if analysis.dataset.boundaries is None:
            self.document.text(
                "There are no maps, because no boundaries were matched to the table."
            )
        else:
            layers = map_layers(analysis, self.style)
            for name in main_maps(analysis):
                self._map(analysis.dataset, layers[name]())

    def _models(self, analysis: AreaAnalysis, part: Part) -> None:
        """Groups that chance could have made keep their models for the workbook."""
        if not analysis.groups:
            return
        document = self.document
        supported = analysis.verdict and analysis.verdict.standing == "supported"
        groups = [analysis.groups[-1], *(analysis.clusters if supported else [])]
        document.heading("The models")
        table = part.tables["effects"]
        frame = table.frame[table.frame["Model"].isin([group.name for group in groups])]
        frame = frame.sort_values("Model", key=lambda names: names != ALL_AREAS, kind="stable")
        clear = frame[frame["Reading"].isin(CLEAR)]
        title = "Effects whose 90% interval excludes zero"
        document.table(replace(table, title=title, frame=clear), _LONG_TABLE)
        for response in analysis.sample.responses:
            self._chart(models.effect_chart(analysis, response))
        document.heading("Basis functions", 2)
        document.text(
            "A model adds up its basis functions, each times its coefficient. h(z) is z when z is "
            "positive, and 0 otherwise. “Areas” counts those where the function is not zero. "
            "Terms on the same predictor add up and may cancel, so quote the effects above rather "
            "than a single term."
        )
        if analysis.clusters and not supported:
            document.text("The groups' own models are in the workbook; treat them as provisional.")
        basis = part.tables["basis_functions"].frame
        for group in groups:
            for model in group.models:
                response = model.equation.response
                own = basis[(basis["Model"] == group.name) & (basis["Response"] == response)]
                terms = own.loc[own["Used"], ["Basis function", "Coefficient", "Areas", "In words"]]
                title = f"{group.name}: the model of {response}"
                document.table(Table("", title, terms, findings.model_finding(model)), _LONG_TABLE)
        document.heading("How well the models do", 2)
        self._tables(part, "goodness_of_fit", "held_out_error", "estimates")

    def _clusters(self, analysis: AreaAnalysis, part: Part) -> None:
        if not analysis.clusters:
            return
        self.document.heading("The verdict on the clusters")
        verdict, *rest = findings.summary(analysis)
        self.document.text(verdict)
        self.document.bullets(rest)
        self._chart(models.validity_chart(analysis))
        self._tables(part, "validity_indices", "groups", "profiles")

    def _data(self, dataset: Dataset, part: Part) -> None:
        rows, complete = len(dataset.table), int(dataset.complete.sum())
        self.document.heading("The data, and what was left out")
        self.document.text(
            f"After preparation, {dataset.source} has {rows:,} areas. Of these, {complete:,} have "
            f"every value that is needed, and {(dataset.polygon >= 0).sum():,} are on the map."
        )
        if dataset.boundaries is not None and len(absent := dataset.names[dataset.polygon < 0]):
            named = listed(absent, limit=_MOST_NAMED)
            self.document.text(f"These have no boundary, and so are on no map: {named}.")
        self._tables(part, "preparation_steps", "data_quality", rows=_LONG_TABLE)
        self._tables(part, "left_out", "descriptive_statistics")

    def _households(self, analysis: HouseholdAnalysis, part: Part) -> None:
        document, placement = self.document, self.contents.placement
        charts = {chart.name: chart for chart in household_charts(analysis)}
        document.heading("Household risk")
        if placement and placement.dataset.boundaries is not None:
            self._map(placement.dataset, risk_layer(placement))
            document.text(" ".join(placement.notes), "Note")
        if table := part.tables.get("areas"):
            frame = table.frame.dropna(subset=MEAN_RISK).sort_values(MEAN_RISK, ascending=False)
            document.table(replace(table, title="Areas by mean risk, highest first", frame=frame))
        if "risk_by_category" in charts:
            self._chart(charts["risk_by_category"])
        self._tables(part, "odds_ratios", rows=_LONG_TABLE)
        document.heading("How well risk is predicted", 2)
        document.text(threshold_finding(analysis))
        self._tables(part, "comparison", "confusion", "tests")
        document.heading("The components and the spline", 2)
        table = part.tables["components"]
        document.table(replace(table, frame=table.frame[: analysis.study.spline.components.count]))
        self._chart(charts["risk_curves"])

    def _tables(self, part: Part, *names: str, **length: int) -> None:
        for table in filter(None, map(part.tables.get, names)):
            self.document.table(replace(table, frame=codes_as_text(table.frame, ["Key"])), **length)

    def _map(self, dataset: Dataset, layer: Layer) -> None:
        self._drawing(layer.title)
        self.document.picture(
            layer.heading or f"Map: {layer.title}", map_bytes(dataset, layer, "png", self.style)
        )

    def _chart(self, chart: Chart) -> None:
        if sum(chart.row_heights) > _TALLEST_CHART:
            self.document.text(f"“{chart.title}” is too large for a page, and is among the charts.")
            return
        self._drawing(chart.title)
        bare = replace(chart, title="", caption="")
        self.document.picture(chart.title, chart_bytes(bare, "png"), chart.caption)

    def _drawing(self, title: str) -> None:
        self.pictures += 1
        self.monitor.report(1 - 0.8**self.pictures, f"Drawing “{title}”.")
