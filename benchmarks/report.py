"""Measures the HTML report of a tree in headless Chromium, then again with its findings copied up to 50,000.

    python -m benchmarks.report PATH

Exits with 1 if a figure is over its budget.
"""

import argparse
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from msgspec.structs import replace
from playwright.sync_api import Browser, sync_playwright

import wavescope
from tests.browser.browsers import launch
from wavescope.model import Audit, Finding
from wavescope.report.html import render_html

MANY_FINDINGS = 50_000
RUNS = 5
MAX_MEGABYTES, MAX_LOAD_SECONDS, MAX_FILTER_SECONDS = 10, 2, 0.3

# The slowest first: the first search of a page also builds its index.
FILTERS = [("q", "e"), ("q", "copy7 cu"), ("q", ""), ("impact", "build-error"), ("impact", ""), ("confidence", "low")]

# A timer set in an animation frame fires once that frame is painted.
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
TIME_FILTER = f"""async ([name, value]) => {{
    const control = document.querySelector(`#findings [data-param="${{name}}"]`);
    const start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event("input"));
    return await {PAINTED} - start;
}}"""


def with_many_findings(audit: Audit) -> Audit:
    """Each copy has its own paths, message and excerpts, so the report cannot store it for free."""

    def copy(at: int, finding: Finding) -> Finding:
        folder = f"copy{at // len(audit.findings)}"
        places = [replace(p, path=f"{folder}/{p.path}", excerpt=f"{p.excerpt} // {at}") for p in finding.locations]
        message = f"{finding.message} ({at})"
        return replace(finding, fingerprint=str(at), status="open", message=message, locations=places)

    return replace(audit, findings=[copy(*each) for each in enumerate(islice(cycle(audit.findings), MANY_FINDINGS))])


def visit(browser: Browser, file: Path) -> tuple[float, float]:
    """Seconds until the list of findings is painted, and for the slowest filter."""
    with browser.new_page() as page:
        page.goto(f"{file.as_uri()}#findings")
        load = page.evaluate(PAINTED)
        if not page.locator(".finding").count():
            sys.exit("the report lists no finding, so there is nothing to measure")
        return load / 1000, max(page.evaluate(TIME_FILTER, list(each)) for each in FILTERS) / 1000


def measure(browser: Browser, audit: Audit) -> tuple[float, float, float]:
    start = time.process_time()
    html = render_html(audit).encode()
    render = time.process_time() - start
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "report.html")
        file.write_bytes(html)
        load, slowest = map(median, zip(*(visit(browser, file) for _ in range(RUNS)), strict=True))
    size = len(html) / 1e6
    print(f"{len(audit.findings):>8,} {size:>7.2f} {render:>9.2f} {load:>7.2f} {slowest:>9.3f}")
    return size, load, slowest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    audit = wavescope.audit(parser.parse_args().path)
    with sync_playwright() as playwright:
        browser = launch(playwright, "chromium")
        print(f"{len(audit.kernels):,} kernels; Chromium {browser.version}; medians of {RUNS} runs")
        print("findings      MB  render s  load s  filter s")
        size, load, _ = measure(browser, audit)
        _, _, slowest = measure(browser, with_many_findings(audit))
    return int(size > MAX_MEGABYTES or load > MAX_LOAD_SECONDS or slowest > MAX_FILTER_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
