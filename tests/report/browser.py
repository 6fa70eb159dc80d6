"""A report in Chromium, and what must hold of any: on a desk, on a phone and on paper."""

import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
_A4 = {"width": 703, "height": 1031}  # in pixels, within the margins

_CLASHING_LABELS = """
    [...document.querySelectorAll('svg')].flatMap(svg => {
        const edge = svg.getBoundingClientRect(), slack = 3;
        const labels = [...svg.querySelectorAll('text:not([opacity="0"])')]
            .map(text => [text.textContent.trim(), text.getBoundingClientRect()]);
        return labels.filter(([, a], place) =>
            a.left < edge.left - 0.5 || a.right > edge.right + 0.5 ||
            labels.slice(0, place).some(([, b]) =>
                Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 &&
                Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack)
        ).map(([text]) => `${svg.parentNode.id} cuts or covers ${text}`);
    })
"""
_SMALL_CHARTS = """
    [...document.querySelectorAll('svg')]
        .filter(svg => 11 * svg.clientWidth / svg.viewBox.baseVal.width < 7.5)
        .map(svg => `${svg.parentNode.id} has type under 7.5 pixels`)
"""
_LOST_ROW_LABELS = """
    [...document.querySelectorAll('.scroll')].filter(box => {
        box.scrollLeft = 9999;
        const label = box.querySelector('tbody td')?.getBoundingClientRect();
        const edge = box.getBoundingClientRect();
        return box.scrollLeft && (label.left < edge.left - 1 || label.width > 0.6 * edge.width);
    }).map(box => `${box.parentNode.id} scrolls its labels away, or behind them its numbers`)
"""
_TOO_WIDE = """selector => [...document.querySelectorAll(selector)]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => `${box.parentNode.id ?? "The page"} is too wide`)
"""


@contextmanager
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("There is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@contextmanager
def opened(report):
    """With every fold open."""
    with chromium() as browser:
        # The page's own policy is set aside, so that it cannot hide a fault in the escaping.
        page = browser.new_context(bypass_csp=True, offline=True).new_page()
        seen = SimpleNamespace(page=page, requests=[], complaints=[])
        page.on("request", lambda request: seen.requests.append(request.url))
        for event in ("console", "pageerror"):
            page.on(event, lambda complaint: seen.complaints.append(str(complaint)))
        page.goto(report.as_uri())
        seen.height = page.evaluate("document.documentElement.scrollHeight")
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        yield seen


def faults_on_screen(page, width):
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": width, "height": 800})
    found = page.evaluate(_TOO_WIDE, "html, header .scroll")
    return found + [
        f for q in (_CLASHING_LABELS, _SMALL_CHARTS, _LOST_ROW_LABELS) for f in page.evaluate(q)
    ]


def faults_on_paper(page):
    page.emulate_media(media="print")
    page.set_viewport_size(_A4)
    over = page.locator("header").bounding_box()["height"] - _A4["height"]
    return page.evaluate(_TOO_WIDE, "html, .scroll") + [f"The first page is {over} too long"] * (
        over > 0
    )


def assert_reads_well(folder, sections):
    """`sections` gives some words that each must show, by its id."""
    with opened(folder.path / "report.html") as seen:
        for section, words in sections.items():
            assert words in seen.page.locator(f"#{section}").inner_text()
        assert faults_on_screen(seen.page, 1200) + faults_on_screen(seen.page, 390) == []
        assert faults_on_paper(seen.page) == []
        assert (len(seen.requests), seen.complaints) == (1, [])
