"""What all charts share: colours, legends, and the way to an SVG that needs no script."""

import json
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import escape

import altair as alt
import vl_convert

from pipeline.report.wording import one_line

WIDTH, HEIGHT = 355, 190  # small enough to be read on a phone, or in one column of a paper
GREY = "#8a8f98"
# Okabe and Ito's colours, which colour-blind readers can tell apart. Baselines come first.
COLOURS = ("#222222", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# Paul Tol's muted colours, for the same readers, where seven are too few.
MORE_COLOURS = (
    *("#332288", "#cc6677", "#117733", "#88ccee", "#882255"),
    *("#44aa99", "#999933", "#aa4499", "#ddcc77"),
)
LINES = "split(datum.label, '\\n')"  # lets a wrapped label keep its lines

_FONT = "Liberation Sans, Arial, Helvetica, sans-serif"
# A reader with none of those gets a wider font, which would overlap or be cut off. So a chart is
# laid out for type that is this much larger than it is drawn.
ROOM = 1.2
_FONT_SIZE = re.compile(r'font-size="([\d.]+)px"')
_CHARACTERS = 56  # across a chart
_MOST_LINES = 5
# Vega's own names for the parts of a chart: much of its size, and no use to a reader.
_BOOKKEEPING = re.compile(r' (?:class|role|aria-[a-z]+|pointer-events)="[^"]*"')


@dataclass(frozen=True)
class Caption:
    title: str
    subtitle: Sequence[str] = ()


def wrapped(text: str, width: int = _CHARACTERS - 6) -> str:
    return "\n".join(textwrap.wrap(one_line(text), width, max_lines=_MOST_LINES, placeholder="…"))


def distinct(texts: Iterable[str], width: int = _CHARACTERS - 6) -> dict[str, str]:
    """Each text as a chart shows it. Two that were cut to the same words are told apart."""
    shown: dict[str, str] = {}
    for text in dict.fromkeys(texts):
        # Vega looks values up in plain objects, where words such as "constructor" are taken.
        label = f"{wrapped(text, width)} "
        shown[text] = f"{label}({len(shown) + 1})" if label in shown.values() else label
    return shown


def legend(
    labels: Sequence[str], title: str | None = None, characters: int = _CHARACTERS, **more: object
) -> Any:
    """Below the chart, in as many columns as fit."""
    longest = max((len(line) for label in labels for line in label.split("\n")), default=0)
    return alt.Legend(
        title=title,
        orient="bottom",
        direction="horizontal",
        columns=max(1, characters // (longest + 6)),
        labelExpr=LINES,
        labelLimit=0,
        symbolLimit=0,
        symbolOpacity=1,
        **more,
    )


def colour(labels: Sequence[str], colours: Sequence[str] = COLOURS, **more: Any) -> Any:
    scale = alt.Scale(domain=list(labels), range=list(colours))
    return alt.Color("series:N", scale=scale, legend=legend(labels, **more))


def to_svg(
    chart: Any, caption: Caption, legend_at: str = "start", characters: int = _CHARACTERS
) -> str:
    """A legend that ends where the plot does has the room under long labels on the left too."""
    subtitle = ". ".join(filter(None, caption.subtitle))
    lines = textwrap.wrap(one_line(subtitle), characters + 6)
    if characters < _CHARACTERS:  # narrow charts stand in a row, and should be of one height
        lines = [
            line
            for part in caption.subtitle
            for line in textwrap.wrap(one_line(part), characters - 4)
        ]
    spec = chart.to_dict(validate=False)
    spec["title"] = {
        "text": wrapped(caption.title, characters - 10).split("\n"),
        "subtitle": lines,
    }
    spec["config"] = {
        "aria": False,
        "font": _FONT,
        "view": {"stroke": None},
        "title": {
            "anchor": "start",
            "fontSize": 14 * ROOM,
            "subtitleFontSize": 11 * ROOM,
            "subtitleLineHeight": 14,
            "subtitleColor": "#5b6472",
            "offset": 10,
        },
        "axis": {
            "gridColor": "#eceef1",
            "labelFontSize": 11 * ROOM,
            "labelLineHeight": 13,
            "titleFontSize": 12 * ROOM,
            "titlePadding": 6,
        },
        "legend": {
            "labelFontSize": 12 * ROOM,
            "titleFontSize": 12 * ROOM,
            "offset": 10,
            "layout": {"bottom": {"anchor": legend_at}},
        },
        "style": {"guide-title": {"fontWeight": "normal"}},
    }
    spec = json.loads(json.dumps(spec), parse_constant=lambda _: None)  # Vega refuses NaN
    svg = render(json.dumps(spec))
    # Only within tags: text between them may hold anything but an angle bracket.
    svg = re.sub(r"<[^>]+>", lambda tag: _tidied(tag[0]), svg)
    name = escape(one_line(f"{caption.title}. {subtitle}"))
    return svg.replace(">", f' role="img"><title>{name}</title>', 1)


def _tidied(tag: str) -> str:
    tag = _BOOKKEEPING.sub("", tag)
    return _FONT_SIZE.sub(lambda size: f'font-size="{float(size[1]) / ROOM:.3g}px"', tag)


@lru_cache(maxsize=64)  # a process that publishes again draws mostly the same charts
def render(spec: str) -> str:
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
