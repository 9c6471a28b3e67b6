"""Pages as headless Chromium shows them."""

import html
import json
import os
import re
import subprocess
from itertools import pairwise

import pytest

from kbl.render.markup import page, table, tag
from kbl.render.pictures import to_html

FLAGS = [
    *("--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-sync"),
    *("--disable-component-update", "--disable-quic", "--dump-dom"),
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]

# A page lets no script run, so each is put in a frame, and looked at from outside.
INSPECT = """
onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
  const all = selector => [...frame.contentDocument.querySelectorAll(selector)];
  const shown = () => all(".outline b").filter(claim => claim.checkVisibility()).map(claim => claim.textContent);
  const report = {title: frame.contentDocument.title, active: all("script, img, [onerror]").length, shown: shown()};
  report.cells = all("td, th, p").map(cell => cell.textContent);
  report.margins = all("svg rect[rx] ~ text").map(text => {
    const inner = text.getBBox(), outer = text.parentNode.firstChild.getBBox();
    return Math.min(inner.x - outer.x, outer.x + outer.width - inner.x - inner.width);
  });
  all("details:not([open]) > summary")[0]?.click();
  return {...report, unfolded: shown()};
}));
"""


@pytest.fixture
def inspect(peer, tmp_path):
    def inspect(*pages):
        frames = "".join(f'<iframe width=1200 srcdoc="{html.escape(each)}"></iframe>' for each in pages)
        path = tmp_path / "frames.html"
        path.write_text(f"<meta charset=utf-8><script>{INSPECT}</script>{frames}", encoding="utf-8")
        command = [peer("chromium"), *FLAGS, f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
        dumped = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search("<body>(.*)</body>", dumped, re.DOTALL)[1]))

    return inspect


def test_pages_in_a_browser(inspect, graph_of, hostile):
    long_names = ["申请人的收入不低于八千元并且负债率低于百分之四十" * 2, "W" * 70, "∀x∧∨→≥⊥" * 6, "Привет 😀 한국어 é"]
    names, report, boxes, large = inspect(
        to_html(graph_of((hostile, "b", hostile), note={"b": hostile}, kind={"b": hostile})),
        page(hostile, tag("p", hostile, title=hostile), table([hostile], [[hostile]])),
        to_html(graph_of(*(("批准(张三)", name, name) for name in long_names))),
        to_html(graph_of(*pairwise(range(1000)), *((3, -leaf) for leaf in range(1, 100)))),
    )
    assert (names["active"], names["title"], names["shown"]) == (0, hostile, [hostile, "b"])
    assert (report["active"], report["title"], report["cells"]) == (0, hostile, [hostile] * 3)
    assert len(boxes["margins"]) > 10
    assert min(boxes["margins"]) >= 0
    assert len(large["shown"]) < 100
    assert "999" not in large["shown"]
    assert len(large["unfolded"]) > len(large["shown"])
