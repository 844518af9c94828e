"""Every map of an analysis in one HTML file that needs no network."""

import html
from string import Template

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from core.analysis.areas import AreaAnalysis
from core.analysis.map_style import DEFAULT_STYLE, MapStyle
from core.figures.clusters import map_layers
from core.figures.layers import boundaries_of, source_line
from core.figures.outlines import outlines
from core.figures.palette import BORDER, FONT, HIGHLIGHT, INK
from core.figures.parents import outlined
from core.figures.web_map import MAP_CONTROLS, region_lines, web_map

_PAGE = Template("""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>$title</title>
<style>
body { font-family: $font; color: $ink; max-width: 1000px; margin: 1.5em auto; padding: 0 1em }
h1 { font-size: 1.5em } select { font: inherit; padding: .3em; max-width: 100% }
p { color: $muted; line-height: 1.4 } strong { color: $highlight }
</style>
<script>$plotly</script>
</head>
<body>
<label>Layer <select id="layer"></select></label> <strong>$warning</strong>
<h1 id="title"></h1>
<div id="map"></div>
<p id="caption"></p>
<p>$source</p>
<script>
const atlas = $atlas;
const element = id => document.getElementById(id);
atlas.layers.forEach(layer => element("layer").add(new Option(layer.name)));
function draw() {
  const layer = atlas.layers[element("layer").selectedIndex];
  const [areas, ...keys] = layer.figure.data;
  const view = element("map").layout?.map ?? layer.figure.layout.map;
  element("title").textContent = layer.title;
  element("caption").textContent = layer.caption;
  const traces = [{...areas, geojson: atlas.geojson}, ...atlas.lines, ...keys];
  Plotly.react("map", traces, {...layer.figure.layout, map: view}, atlas.controls);
}
element("layer").onchange = draw;
draw();
</script>
</body>
</html>
""")


def html_map(analysis: AreaAnalysis, style: MapStyle = DEFAULT_STYLE) -> bytes:
    """The geometry is stored once, whatever the number of layers."""
    dataset, layers = analysis.dataset, []
    regions = outlined(dataset, style)
    for name, build in map_layers(analysis, style).items():
        layer = build()
        figure = web_map(dataset, layer, height=680, width=900).to_dict()
        del figure["data"][0]["geojson"]
        caption = f"{layer.full_caption(dataset)} {regions.note if regions else ''}"
        title = layer.headline
        layers.append({"name": name, "title": title, "caption": caption, "figure": figure})
    atlas = {
        "layers": layers,
        "geojson": outlines(boundaries_of(dataset)).geojson,
        "lines": [region_lines(regions)] if regions else [],
        "controls": MAP_CONTROLS | {"responsive": True, "scrollZoom": True},
    }
    return _PAGE.substitute(
        title=html.escape(f"Maps of {' and '.join(dataset.roles.responses)}"),
        warning="Synthetic data, not a real place" if dataset.synthetic else "",
        source=html.escape(source_line(dataset, style)),
        atlas=to_json_plotly(atlas),  # It escapes "<", so no name can end the script.
        plotly=get_plotlyjs(),
        font=FONT,
        ink=INK,
        muted=BORDER,
        highlight=HIGHLIGHT,
    ).encode()
