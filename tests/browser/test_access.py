"""The report for every reader: with a screen reader, on a phone, on paper, without scripts."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from browser.example import compared_audit, example_audit
from browser.pages import PHONE, VIEWS, go, overflow, view

ADDRESSES = (*VIEWS, "kernel?id=softmax", "finding?id=mix", "findings?status=guarded")


@pytest.mark.parametrize("options", [{"color_scheme": "light"}, {"color_scheme": "dark", "width": PHONE}])
def test_axe_finds_no_violation(visit, violations, options):
    page = visit(compared_audit(), **options)
    for address in ADDRESSES:
        go(page, address)
        assert violations(page) == [], address


def test_no_view_is_wider_than_a_phone(visit):
    page = visit(compared_audit(), width=PHONE)
    for address in ADDRESSES:
        go(page, address)
        assert overflow(page) == 0, address


def test_the_theme_follows_the_system_until_the_reader_chooses(visit):
    page = visit(example_audit(), color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.get_by_role("button", name="Light").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_the_keyboard_reaches_the_switch_and_the_views(visit):
    page = visit(example_audit())
    for key in ["Tab", "ArrowRight", *["Tab"] * 6, "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Plan for MI450")).to_be_focused()


def test_the_summary_reads_without_scripts(visit):
    page = visit(example_audit(), java_script_enabled=False)
    summary = page.locator("#summary")
    for text in ("Portable if 1 kernel is rewritten", "15\N{EN DASH}60", "Widths are mixed", "ROCm 7.2", "0123456789"):
        expect(summary).to_contain_text(text, use_inner_text=True)
    expect(page.locator("#coverage")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)


def test_a_tree_without_findings_gets_a_whole_report(visit):
    audit = example_audit(findings=[], effort={}, libraries=[], ptx=[], routes=[])
    page = visit(replace(audit, kernels=audit.kernels[-1:], coverage=replace(audit.coverage, skipped=[])))
    expect(page.locator(".verdict")).to_have_text(["No blockers found"] * 2)
    for address, text in {"plan": "nothing to plan", "findings": "nothing to fix", "kernels": "Ready"}.items():
        go(page, address)
        expect(view(page)).to_contain_text(text, use_inner_text=True)
