"""What may leave the team in a report, and that text from the audited tree stays text."""

import json

import msgspec
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from browser.example import COMMIT, compared_audit, example_audit
from browser.pages import VIEWS, go, overflow, view
from browser.project import project
from wavescope.model import Audit, Scope
from wavescope.report import RenderOptions, render
from wavescope.report.html import render_html
from wavescope.report.html.links import source_links

MARKUP = """</script><!--<script><img src=x id=planted>"'><b id=planted>{{ 7 * 7 }}&amp;\u2028#?%"""
KEYWORD_FIELDS = {"category", "impact", "confidence", "status", "role", "kind", "tier", "basis", "place", "verdict"}


def with_suffix(audit, suffix, fields=None):
    """The audit with `suffix` after each text in `fields`, or after every text. References stay intact."""

    def change(value, field):
        if isinstance(value, dict):
            return {key: change(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [change(each, field) for each in value]
        chosen = field in fields if fields else field not in {*KEYWORD_FIELDS, "targets", "cublas"}
        return value + suffix if isinstance(value, str) and chosen else value

    changed = msgspec.convert(change(msgspec.to_builtins(audit), ""), Audit)
    return replace(changed, rules={rule.id: rule for rule in changed.rules.values()})


def test_markup_in_any_text_stays_text(visit):
    audit = with_suffix(replace(compared_audit(), warnings=["odd"]), MARKUP)
    audit.effort["gfx942"].folders[MARKUP] = 1
    audit.coverage.unresolved_calls[MARKUP] = 1
    page = visit(audit)
    for address in VIEWS:
        go(page, address)
        expect(view(page)).to_contain_text(MARKUP)
        assert page.locator("#planted, img").count() == 0
    go(page, "kernels")
    page.get_by_role("link", name="softmax").click()
    expect(view(page).get_by_role("heading", level=1)).to_have_text(f"softmax{MARKUP}")
    expect(page.locator("#graph .box")).to_have_count(4)
    page.get_by_role("link", name="Link to this finding").click()
    expect(view(page).locator("pre").first).to_contain_text(MARKUP)
    assert page.locator("#planted, img").count() == 0


def test_long_names_do_not_widen_the_page(visit):
    audit = with_suffix(compared_audit(), "W" * 300, {"name", "path", "excerpt", "message", "title", "against"})
    page = visit(audit, width=360)
    for address in (*VIEWS, "kernel?id=softmax", "finding?id=mix"):
        go(page, address)
        assert overflow(page) == 0, address


def test_an_odd_file_name_links_to_that_file(visit):
    page = visit(with_suffix(example_audit(), " #1?é%.cu", {"path"}), "finding?id=mix")
    address = view(page).locator(".source a").first.get_attribute("href")
    assert address.endswith("/csrc/src/reduce.cuh%20%231%3F%C3%A9%25.cu#L7")


def test_without_excerpts_no_source_text_is_left():
    audit = with_suffix(compared_audit(), " SECRET", {"excerpt", "message", "label", "status_reason", "instructions"})
    audit.findings[0].fix = audit.findings[0].target_fixes["gfx942"] = "Write SECRET(64)."
    audit.findings[0].subject = "x + SECRET"
    audit.scope.defines = ["KEY=SECRET"]
    audit.warnings = ["a.cu:3: unused `// wavescope: ignore SECRET`"]
    audit.effort["gfx942"].plan[0].title = "Fix `x * SECRET`"
    audit.kernels[0].targets["gfx942"].note = "Not ported (`in `#if SECRET` (line 3)`)."
    assert "SECRET" in render_html(audit)
    assert "SECRET" not in render_html(audit, excerpts=False)


@pytest.mark.parametrize("format", ["html", "json"])
def test_without_excerpts_a_real_report_has_no_source_and_no_mistyped_suppression(format):
    quotes = ["Nightingale", "0, stream", ">>>(out)", "mystery(*p)", "%%laneid", "(scratch, bytes", "keep[", "dim3(96)"]
    whole, shared = (render(project(), format, RenderOptions(excerpts=each)) for each in (True, False))
    assert [quote for quote in quotes if quote not in whole or quote in shared] == []
    assert "src/sort.cu:15: suppression of an unknown rule" in shared


def test_a_folder_is_titled_with_its_repository():
    scope = Scope(name="attention", subfolder="ops/attention", web_url="https://example.org/team/demo.git")
    assert "<title>Porting demo/ops/attention to" in render_html(example_audit(scope=scope))


def test_without_excerpts_findings_still_have_a_place_a_reason_and_a_fix(visit):
    page = visit(render_html(example_audit(), excerpts=False), "kernel?id=softmax")
    expect(page.locator("pre")).to_have_count(0)
    for text in ("src/reduce.cuh:7", "Widths are mixed", "A wave has 64 lanes.", "Use one."):
        expect(view(page)).to_contain_text(text)


def test_credentials_never_reach_the_report():
    scope = Scope(commit=COMMIT, web_url="https://name:SECRET@example.org/team/demo.git?token=SECRET#SECRET")
    html = render_html(example_audit(scope=scope))
    assert "SECRET" not in html
    assert f"https://example.org/team/demo/blob/{COMMIT}/" in html


@pytest.mark.parametrize("address", ["", "javascript:void(0)", "file:///demo", "git@example.org:demo", "https://["])
def test_only_a_web_address_becomes_a_link(address):
    assert source_links(Scope(commit=COMMIT, web_url=address)) is None


@pytest.mark.parametrize(
    ("host", "route"),
    [("github.com", "blob/c/#L"), ("gitlab.example.org", "-/blob/c/#L"), ("bitbucket.org", "src/c/#lines-")],
)
def test_links_follow_the_forge(host, route):
    links = source_links(Scope(commit="c", web_url=f"https://{host}/team/demo/"))
    assert links.files + links.line_anchor == f"https://{host}/team/demo/{route}"


def test_an_audit_with_only_the_fixed_fields_renders(visit):
    finding = {
        "rule": "warp/x",
        "category": "warp",
        "impact": "wrong-result",
        "confidence": "high",
        "status": "open",
        "targets": ["gfx942"],
        "message": "loses lanes",
        "fix": "Widen it.",
        "fingerprint": "f",
        "kernels": ["k"],
        "locations": [{"path": "a.cu", "line": 7, "end_line": 7, "role": "edit"}],
    }
    cost = {"tier": "mechanical", "standalone_lines": 90.0, "share_lines": 45.0}
    kernel = {"id": "k", "name": "ns::softmax", "path": "a.cu", "line": 3, "targets": {"gfx942": cost}}
    saved = {"targets": ["gfx942"], "findings": [finding], "kernels": [kernel], "coverage": {"files": 1}}
    page = visit(msgspec.json.decode(json.dumps(saved), type=Audit))
    expect(page.locator("[data-total]")).to_have_text(["45", "1", "0", "1", "0", "0"])
    for address, text in {"plan": "Engineer-days left1.5", "kernel?id=k": "Widen it.", "findings": "a.cu:7"}.items():
        go(page, address)
        expect(view(page)).to_contain_text(text)
