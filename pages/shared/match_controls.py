"""The choices that put rows on polygons, and the lists of what is still unmatched."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from core.data.dataset import attributes
from core.data.keys import fold
from core.data.labels import word_columns
from core.data.matching import Join, MatchPlan, plan_for, propose_plan
from core.data.pairing import SEVERAL_POLYGONS
from core.data.suggestions import is_strong
from pages.shared.widgets import bound, escape, show_listing, show_table

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

ROWS_PER_PAGE = 8
MOST_OPTIONS = 2000

OnChange = Callable[[MatchPlan | None], None]


def match_controls(
    table: pd.DataFrame,
    boundaries: GeoDataFrame,
    plan: MatchPlan | None,
    joined: Join | None,
    on_change: OnChange,
) -> None:
    """Each widget shows `plan`, and hands a changed one to `on_change` from its callback."""
    polygons = attributes(boundaries)
    _keys(table, polygons, plan, on_change)
    if plan is None or joined is None:
        return
    review = _Review(plan, joined, on_change)
    review.further_columns(table, polygons)
    if joined.conflict:
        review.conflict(table, polygons)
    review.parents()
    review.rows()
    review.decisions()
    labels = pd.Series([place.label for place in joined.pairing.ours], table.index, name="Row")
    show_listing(
        "Rows without a polygon",
        "They stay in the model and in every table, but are not drawn.",
        labels.to_frame().join(joined.unmatched_rows["Reason"], how="inner"),
    )
    show_listing(
        "Polygons without a row", "They are drawn as “No data”.", joined.unmatched_polygons
    )


def _keys(
    table: pd.DataFrame, polygons: pd.DataFrame, plan: MatchPlan | None, on_change: OnChange
) -> None:
    def choose(ours: str | None, theirs: str | None) -> None:
        """One key is enough where a column of the other file suits it."""
        best = propose_plan(
            table[[ours]] if ours else table, polygons[[theirs]] if theirs else polygons
        )
        if ours and theirs is None:
            theirs = best.other_key if best else plan.other_key if plan else polygons.columns[0]
        elif theirs:
            ours = plan.table_key if plan else best.table_key if best else table.columns[0]
        on_change(plan_for(table, polygons, ours, theirs) if ours and theirs else None)

    if polygons.columns.empty:
        st.warning("The boundaries have no names or codes; export them with their attributes.")
        return
    left, right = st.columns(2)
    left.selectbox(
        "Key in the table",
        list(table.columns),
        index=None,
        help="The code or name that identifies each area.",
        **bound("match_table_key", plan and plan.table_key, lambda key: choose(key, None)),
    )
    right.selectbox(
        "Key in the boundaries",
        list(polygons.columns),
        index=None,
        help="The column of the boundary file that holds the same codes or names.",
        **bound("match_other_key", plan and plan.other_key, lambda key: choose(None, key)),
    )


def _page(items: list[Any], key: str) -> list[Any]:
    pages = -(-len(items) // ROWS_PER_PAGE)
    if pages <= 1:
        return items
    st.session_state[key] = min(st.session_state.get(key, 1), pages)
    page = st.number_input(f"Page (of {pages:,})", 1, pages, key=key, width=150)
    return items[(page - 1) * ROWS_PER_PAGE : page * ROWS_PER_PAGE]


def _line() -> list[Any]:
    return list(st.columns([3, 4, 2], vertical_alignment="center"))


@dataclass(frozen=True)
class _Review:
    plan: MatchPlan
    joined: Join
    on_change: OnChange

    def button(self, label: str, change: Callable[[], MatchPlan], **options: Any) -> None:
        st.button(label, on_click=lambda: self.on_change(change()), **options)

    def field(self, name: str) -> dict[str, Any]:
        def change(value: Any) -> None:
            self.on_change(replace(self.plan, **{name: value}))

        return bound(f"match_{name}", getattr(self.plan, name), change)

    def further_columns(self, table: pd.DataFrame, polygons: pd.DataFrame) -> None:
        plan = self.plan
        by_code = not word_columns(table[[plan.table_key]])
        sides = (("table", "table", table), ("other", "boundaries", polygons))
        for column, (side, title, frame) in zip(st.columns(2), sides, strict=True):
            column.selectbox(
                f"Parent area in the {title}",
                list(frame.columns),
                index=None,
                placeholder="Part of the key" if getattr(plan, f"{side}_part") else "None",
                help="The larger area, such as the province, that tells namesakes apart.",
                **self.field(f"{side}_parent"),
            )
            if by_code or plan.table_name or plan.other_name:
                column.selectbox(
                    f"Name to check in the {title}",
                    list(frame.columns),
                    index=None,
                    placeholder="None",
                    help="Where the codes match, the names must agree too.",
                    **self.field(f"{side}_name"),
                )
        if plan.merge_namesakes or SEVERAL_POLYGONS in self.joined.pairing.reasons.values():
            st.checkbox(
                "Polygons with the same name and parent are pieces of one area",
                help="Tick this for islands saved one by one, not for places that share a name.",
                **self.field("merge_namesakes"),
            )

    def conflict(self, table: pd.DataFrame, polygons: pd.DataFrame) -> None:
        plan, pairs = self.plan, self.joined.pairs(self.joined.pairing.disputed)
        with st.container(border=True):
            st.markdown(f"**Codes that the names do not confirm ({len(pairs):,})**")
            st.caption(
                "Code systems can reuse each other's numbers, as BPS and Kemendagri do. Keep the "
                "codes only if every line below is the same place in both files."
            )
            lines = [(ours.key, ours.name, theirs.name) for ours, theirs in pairs]
            show_table(pd.DataFrame(lines, columns=["Code", "In the table", "In the boundaries"]))
            with st.container(horizontal=True):
                if (ours := plan.table_name) and (theirs := plan.other_name):
                    self.button(
                        "Match by name instead",
                        lambda: plan_for(table, polygons, ours, theirs),
                        type="primary",
                    )
                self.button("Keep the codes", lambda: plan.confirming(pairs))
                self.button(
                    "Leave these rows off the map", lambda: plan.leaving_off(a for a, _ in pairs)
                )

    def parents(self) -> None:
        suggested = self.joined.parent_suggestions
        if not suggested:
            return
        options = sorted({place.parent for place in self.joined.pairing.theirs} - {""})
        with st.container(border=True):
            st.markdown(f"**Parent areas to pair ({len(suggested):,})**")
            st.caption("The boundaries lack these names. One pairing serves all the rows within.")
            for parent in _page(list(suggested), "match_parent_page"):
                self.parent_line(parent, suggested[parent], options)

    def parent_line(self, parent: str, suggestion: str | None, options: list[str]) -> None:
        name, choice, action = _line()
        name.markdown(escape(parent))
        picked = choice.selectbox(
            f"Parent for {escape(parent)}",
            options,
            index=options.index(suggestion) if suggestion else None,
            label_visibility="collapsed",
        )
        with action:
            self.button(
                "Pair",
                lambda: self.plan.pairing_parent(parent, picked),
                key=f"match_pair_{parent}",
                disabled=picked is None,
            )

    def rows(self) -> None:
        pairing, suggested = self.joined.pairing, self.joined.suggestions
        title = f"Matches to confirm ({len(suggested):,})" if suggested else "Match by hand"
        with st.expander(title, expanded=bool(suggested) and not self.joined.conflict):
            st.caption("A suggestion counts only once you confirm it. You can pick any polygon.")
            left, right = st.columns(2)
            wanted = fold(left.text_input("Find a row", placeholder="Any row, matched or not"))
            sought = ""
            if len(pairing.theirs) > MOST_OPTIONS:
                sought = fold(right.text_input("Find a polygon", placeholder="Part of its name"))
            rows = [*suggested, *(row for row in sorted(pairing.reasons) if row not in suggested)]
            if wanted:
                rows = [i for i, place in enumerate(pairing.ours) if wanted in fold(place.label)]
            shown = _page(rows, "match_row_page")
            picks = {row: self.row_line(row, sought) for row in shown}
            chosen = {row: polygon for row, polygon in picks.items() if polygon is not None}
            if len(chosen) > 1:
                self.button(
                    f"Accept these {len(chosen)}",
                    lambda: self.plan.confirming(self.joined.pairs(chosen)),
                )

    def options(self, row: int, sought: str) -> list[int]:
        """Free polygons first. Of a long list, those searched for or in the row's own parent."""
        pairing = self.joined.pairing
        taken = set(pairing.found.values())
        polygons: Any = range(len(pairing.theirs))
        if sought:
            polygons = (i for i in polygons if sought in fold(pairing.theirs[i].label))
        elif len(polygons) > MOST_OPTIONS:
            polygons = (i for i in polygons if pairing.their_scopes[i] == pairing.scopes[row])
        found = islice(polygons, MOST_OPTIONS)
        return sorted(found, key=lambda i: (i in taken, pairing.theirs[i].label))

    def row_line(self, row: int, sought: str) -> int | None:
        pairing = self.joined.pairing
        current = pairing.found.get(row)
        first = self.joined.suggestions.get(row, current)
        options = [i for i in self.options(row, sought) if i != first]
        taken = set(pairing.found.values()) - {current}
        name, choice, action = _line()
        label = escape(pairing.ours[row].label)
        name.markdown(label, help=escape(pairing.reasons[row]) if current is None else None)
        weak = first is not None and current is None and not is_strong(pairing, row, first)
        guess = f"Perhaps {pairing.theirs[first].label}" if first is not None else "Pick a polygon"
        picked: int | None = choice.selectbox(
            f"Polygon for {label}",
            options if first is None else [first, *options],
            index=None if first is None or weak else 0,
            format_func=lambda i: pairing.theirs[i].label + (" – in use" if i in taken else ""),
            placeholder=guess,
            label_visibility="collapsed",
            key=f"match_polygon_{row}_{first}_{self.plan.other_key}_{label}",
        )
        chosen = {} if picked is None or picked == current else {row: picked}
        with action:
            self.button(
                "Confirm",
                lambda: self.plan.confirming(self.joined.pairs(chosen)),
                key=f"match_confirm_{row}",
                disabled=not chosen,
            )
        return chosen.get(row)

    def decisions(self) -> None:
        plan = self.plan
        lines = [(a, b, None) for a, b in plan.parent_pairs] + [
            *((a.label, b.label, a) for a, b in reversed(plan.pairs)),
            *((a.label, "Left off the map", a) for a in plan.left_off),
        ]
        if not lines:
            return
        with st.expander(f"Your decisions ({len(lines):,})"):
            for number, (ours, theirs, row) in enumerate(_page(lines, "match_decision_page")):
                name, choice, action = _line()
                name.markdown(escape(ours))
                choice.markdown(escape(theirs))
                undone = plan.undoing([row]) if row else plan.pairing_parent(ours, None)
                action.button(
                    "Undo", key=f"match_undo_{number}", on_click=self.on_change, args=(undone,)
                )
            self.button("Clear all", lambda: replace(plan, pairs=(), left_off=(), parent_pairs=()))
