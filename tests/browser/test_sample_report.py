"""The report of a real audit, against that audit's JSON."""

import json
from collections import Counter

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

import wavescope
from browser.pages import go, printed_pages
from browser.project import SCALE, project, sample
from support import ROOT, audit_sources
from wavescope.knowledge.targets import all_targets
from wavescope.report import render
from wavescope.report.html import render_html
from wavescope.report.wording import figure

SAMPLE = ROOT / "samples/tinyllm"


@pytest.fixture
def audit():
    return sample()


def test_the_totals_equal_those_of_the_json(visit, audit):
    saved = json.loads(render(audit, "json"))
    page = visit(audit)
    for target, effort in saved["effort"].items():
        impacts = Counter(
            finding["impact"]
            for finding in saved["findings"]
            if target in finding["targets"] and finding["status"] == "open" and finding["confidence"] != "low"
        )
        lines = figure(effort["required"]["lines"])
        days = figure(audit.rates.days(effort["required"]["lines"]))
        totals = {"lines": lines, "silent": impacts["wrong-result"], **{k: v for k, v in effort["tiers"].items() if v}}
        card = page.locator(f".gpu[data-card={target}]")
        for name, total in totals.items():
            expect(card.locator(f"[data-total={name}]")).to_have_text(str(total))
        expect(card.locator("[data-days]").first).to_have_text(days)
        go(page, f"findings?target={target}")
        expect(page.locator("#finding-tally")).to_have_text(f"{impacts.total()} findings")
        go(page, f"kernels?target={target}")
        expect(page.locator("#kernel-tally")).to_have_text(f"{len(saved['kernels'])} kernels")
        go(page, f"plan?target={target}")
        expect(page.locator("#plan-totals b")).to_have_text([days, lines, str(effort["tiers"]["ready"])])


def test_ticking_steps_in_order_follows_the_plans_own_curve(visit, audit):
    page = visit(audit, "plan")
    for step in audit.effort["gfx942"].plan:
        page.locator(f"#step-{step.id}").dispatch_event("click")
        expect(page.locator("#kernels-ready")).to_have_text(str(step.kernels_ready))
    expect(page.locator("#lines-left")).to_have_text("0")


def test_without_excerpts_no_line_of_the_sample_is_left(audit):
    def lines_in(html):
        return {line for line in lines if line in html or json.dumps(line)[1:-1].replace("<", "\\u003c") in html}

    sources = (file.read_text(encoding="utf-8") for file in SAMPLE.rglob("*.cu*"))
    lines = {line.strip() for source in sources for line in source.splitlines()}
    lines -= lines_in(render_html(replace(audit, findings=[], kernels=[], effort={})))  # such as a lone brace
    assert len(lines_in(render_html(audit))) > 20
    assert lines_in(render_html(audit, excerpts=False)) == set()


def test_triton_alone_needs_no_hipify():
    assert "Test it on this GPU." in render_html(audit_sources({"scale.py": SCALE}))


def test_a_summary_with_languages_and_optional_parts_prints_on_one_page(visit):
    assert printed_pages(visit(project()), "Letter") == 1


@pytest.mark.parametrize("count", [1, 3, 6])
def test_the_summary_prints_on_one_page(visit, count):
    page = visit(wavescope.audit(SAMPLE, targets=[target.id for target in all_targets()[:count]]))
    assert [printed_pages(page, paper) for paper in ("A4", "Letter")] == [1, 1]
