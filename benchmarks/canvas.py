"""Opening a large flow in the builder, and dragging a node in it. Run `python -m benchmarks.canvas`."""

import argparse
import shutil
import statistics
import time

from playwright.sync_api import Page, sync_playwright

from flows.engine.values import JsonObject
from tests.support.flows import ask, chain, end, say, start
from tests.support.server import Server

# Notes the time between frames, from now on.
WATCH_FRAMES = """() => {
  window.gaps = [];
  let last = performance.now();
  (function frame(now = last) { window.gaps.push(now - last); last = now; requestAnimationFrame(frame); })();
}"""


def long_flow(size: int, *, placed: bool) -> JsonObject:
    middle = [ask(f"Question {n}?", f"answer{n}") if n % 2 else say(f"Message {n}") for n in range(size - 2)]
    flow = chain(start(), *middle, end())
    for number, node in enumerate(flow["nodes"] if placed else []):
        node["position"] = {"x": number // 25 * 320, "y": number % 25 * 170}
    return flow


def drag(page: Page) -> list[float]:
    """The milliseconds between frames while a node is dragged about."""
    page.locator(".react-flow__node .node-title").nth(1).hover()
    page.mouse.down()
    page.evaluate(WATCH_FRAMES)
    for x, y in ((700, 300), (500, 500), (800, 450)):
        page.mouse.move(x, y, steps=40)
    gaps = page.evaluate("window.gaps.slice(2)")
    page.mouse.up()
    return gaps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", nargs="?", type=int, default=500)
    size = parser.parse_args().nodes
    with Server() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        login = {"name": "sessionid", "value": server.admin.cookies["sessionid"], "url": server.url}
        for placed in (True, False):
            bot = server.create_bot(long_flow(size, placed=placed))
            # A context of its own, so that nothing is cached.
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.context.add_cookies([login])
            began = time.perf_counter()
            page.goto(f"{server.url}/admin/builder/{bot}/")
            page.locator(".react-flow__node").first.wait_for()
            opened, gaps = time.perf_counter() - began, drag(page)
            frames = (
                f"{statistics.median(gaps):.0f} ms a frame, {statistics.quantiles(gaps, n=20)[-1]:.0f} at p95"
            )
            print(
                f"{size} nodes {'with' if placed else 'without'} positions: open in {opened:.2f} s; {frames}"
            )


if __name__ == "__main__":
    main()
