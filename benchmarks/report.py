"""Measures the HTML report of a tree in headless Chromium, then again with its findings copied up to 50,000.

    python -m benchmarks.report PATH          a tree, or its JSON audit
    python -m benchmarks.report PATH --walk   checks every kernel, step and count against the JSON and the briefs

Exits with 1 if a figure is over its budget, or if the walk finds a difference.
"""

import argparse
import sys
import tempfile
import time
from itertools import cycle, islice, pairwise
from pathlib import Path
from statistics import median

import msgspec
from msgspec.structs import replace
from playwright.sync_api import Browser, sync_playwright

import wavescope
from tests.browser.browsers import launch
from tests.browser.walk import wrong_counts, wrong_kernels, wrong_steps
from wavescope.model import Audit, Finding
from wavescope.report.html import render_html

MANY_FINDINGS = 50_000
RUNS = 5
MAX_MEGABYTES, MAX_LOAD_SECONDS, MAX_FILTER_SECONDS = 10, 2, 0.3

FILTERS = [
    ("q", "e"),
    ("q", "copy7 cu"),
    ("q", "nowhere"),
    ("q", ".cu:12"),
    ("q", ""),
    ("impact", "build-error"),
    ("impact", ""),
    ("confidence", "low"),
]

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


def visit(browser: Browser, file: Path) -> tuple[float, ...]:
    """Seconds until the list of findings is painted, and for the slowest filter; then both as the page's CPU time."""
    with browser.new_page() as page:
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def cpu() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        page.goto(f"{file.as_uri()}#findings", timeout=0)
        load, used = page.evaluate(PAINTED), [cpu()]
        if not page.evaluate("document.querySelector('.finding') !== null"):
            sys.exit("the report lists no finding, so there is nothing to measure")
        waits = []
        for each in FILTERS:
            waits.append(page.evaluate(TIME_FILTER, list(each)))
            used.append(cpu())
        return load / 1000, max(waits) / 1000, used[0], max(after - before for before, after in pairwise(used))


def measure(browser: Browser, audit: Audit, file: Path) -> tuple[float, float, float]:
    start = time.process_time()
    size = file.write_bytes(render_html(audit).encode()) / 1e6
    render = time.process_time() - start
    load, slowest, *cpu = map(median, zip(*(visit(browser, file) for _ in range(RUNS)), strict=True))
    waits = f"{load:>7.2f} ({cpu[0]:.2f}) {slowest:>9.3f} ({cpu[1]:.3f})"
    print(f"{len(audit.findings):>8,} {size:>7.2f} {render:>9.2f} {waits}")
    return size, load, slowest


def is_over_budget(browser: Browser, audit: Audit, file: Path) -> bool:
    print(f"medians of {RUNS} runs\nfindings      MB  render s  load s  (CPU)  filter s   (CPU)")
    size, load, _ = measure(browser, audit, file)
    _, _, slowest = measure(browser, with_many_findings(audit), file)
    return size > MAX_MEGABYTES or load > MAX_LOAD_SECONDS or slowest > MAX_FILTER_SECONDS


def is_wrong(browser: Browser, audit: Audit, file: Path) -> bool:
    file.write_bytes(render_html(audit).encode())
    page = browser.new_page()
    page.goto(file.as_uri())
    wrong = [*wrong_kernels(page, audit), *wrong_steps(page, audit), *wrong_counts(page, audit, audit.targets[:1])]
    steps = sum(len(effort.plan) for effort in audit.effort.values())
    print(*wrong, f"{steps:,} steps on {len(audit.targets)} GPUs; {len(wrong):,} differences", sep="\n")
    return bool(wrong)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path)
    parser.add_argument("--walk", action="store_true")
    options = parser.parse_args()
    is_saved = options.path.suffix == ".json"
    audit = msgspec.json.decode(options.path.read_bytes(), type=Audit) if is_saved else wavescope.audit(options.path)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch(playwright, "chromium")
        print(f"{len(audit.kernels):,} kernels; Chromium {browser.version}")
        return int((is_wrong if options.walk else is_over_budget)(browser, audit, Path(folder, "report.html")))


if __name__ == "__main__":
    sys.exit(main())
