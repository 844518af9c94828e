"""Colours that colour-blind readers can tell apart, and the look that all charts share."""

import html

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb, sample_colorscale, unlabel_rgb

INK = "#1C2B2D"
ACCENT = "#0F6B66"
HIGHLIGHT = "#D55E00"
GRID = "#E6ECEB"
BORDER = "#4A5859"
NO_DATA = "#D6D6D6"
FONT = "Source Sans, Segoe UI, Helvetica, Arial, sans-serif"

# From the Okabe-Ito and Paul Tol schemes, ordered so that the first five differ in greyscale too.
CLUSTER_COLOURS = (
    "#0072B2",
    "#E69F00",
    "#661100",
    "#F0E442",
    "#009E73",
    "#CC79A7",
    "#88CCEE",
    "#332288",
    "#D55E00",
    "#222222",
)
# No two colours of either set print as the same grey.
DIVERGING_COLOURS = ("#3F87BE", "#B3D5E9", "#F7F5F0", "#F0944D", "#8C1515")
TWO_WAY_COLOURS = (
    ("#F5F2EC", "#FBD39A", "#EE962B"),
    ("#9CC6E4", "#A5839B", "#94501E"),
    ("#3585BD", "#2C4A6B", "#4A1233"),
)


def cluster_colour(index: int) -> str:
    """The colour of a cluster, counted from 0, in every chart and map."""
    return CLUSTER_COLOURS[index]


def sequential_colours(count: int, scale: str = "YlGnBu") -> list[str]:
    """Even steps from light to dark along one of plotly's named scales."""
    positions = [0.1 + 0.8 * step / max(count - 1, 1) for step in range(count)]
    colours = [unlabel_rgb(colour) for colour in sample_colorscale(scale, positions)]
    return ["#" + "".join(f"{round(part):02X}" for part in colour) for colour in colours]


def _is_dark(fill: str) -> bool:
    red, green, blue = hex_to_rgb(fill)
    return 0.3 * red + 0.59 * green + 0.11 * blue < 120


def edge_colour(fill: str) -> str:
    """A border that shows against the fill."""
    return "#DCE6EA" if _is_dark(fill) else BORDER


def ink_on(fill: str) -> str:
    """A colour for text on the fill."""
    return "white" if _is_dark(fill) else "black"


def plain(text: object) -> str:
    """Users' text, made to show as typed where plotly reads HTML, templates and `$` formulas."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def styled(figure: go.Figure, height: int = 380) -> go.Figure:
    """Give a figure the shared look, in place. Whatever the figure sets itself wins."""
    axis = {
        "gridcolor": GRID,
        "linecolor": BORDER,
        "zeroline": False,
        "automargin": True,
        "title": {"standoff": 8, "font": {"size": 14}},
    }
    look = {
        "font": {"family": FONT, "size": 14, "color": INK},
        "title": {"x": 0, "xref": "paper", "font": {"size": 16}},
        "colorway": CLUSTER_COLOURS,
        "margin": {"l": 10, "r": 10, "t": 40, "b": 10},
        "hoverlabel": {"bgcolor": "white", "align": "left", "font": {"color": INK}},
        "xaxis": axis,
        "yaxis": axis,
    }
    # Streamlit paints its own backgrounds over a template's, so these go on the figure itself.
    return figure.update_layout(
        template={"layout": look}, height=height, paper_bgcolor="white", plot_bgcolor="white"
    )
