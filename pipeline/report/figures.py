"""Each chart as PDF and PNG too, since LaTeX and slides do not take SVG."""

from collections.abc import Mapping

import vl_convert

_PIXELS_PER_POINT = 2


def with_pdf_and_png(files: Mapping[str, str]) -> dict[str, bytes]:
    contents = {name: text.encode() for name, text in files.items()}
    for name, svg in files.items():
        if name.endswith(".svg"):
            stem = name.removesuffix(".svg")
            contents[f"{stem}.pdf"] = vl_convert.svg_to_pdf(svg)
            contents[f"{stem}.png"] = vl_convert.svg_to_png(svg, scale=_PIXELS_PER_POINT)
    return contents
