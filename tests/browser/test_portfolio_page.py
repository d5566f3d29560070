"""The page that compares many repositories."""

from playwright.sync_api import expect

from browser.example import BOTH, example_audit
from browser.pages import choose_target, overflow
from wavescope.model import Portfolio, Repository, open_findings
from wavescope.pipeline.portfolio.summary import add_up, merge_rules, rule_uses, summarise
from wavescope.report.html import render_html, render_portfolio_html

BROKEN = Repository(name="<b id=planted>", error="no source files")


def portfolio(report=""):
    full = example_audit()
    small = example_audit(findings=[], effort=dict.fromkeys(BOTH, full.effort["gfx1250"]))
    findings = open_findings(full.findings, "medium")
    audited = [summarise("small", small, []), summarise("large", full, findings)]
    audited[1].report = report
    return Portfolio(
        targets=BOTH,
        repositories=[*audited, BROKEN],
        totals={target: add_up([each.targets[target] for each in audited]) for target in BOTH},
        rules=merge_rules(rule_uses("large", full, findings)),
        target_info=full.target_info,
    )


def test_repositories_are_compared_for_each_target(visit):
    page = visit(render_portfolio_html(portfolio()))
    expect(page.locator(".repositories:visible tbody th")).to_contain_text(["large", "small"])
    expect(page.locator(".figures:visible b").nth(1)).to_have_text("1,350")
    choose_target(page, "MI450")
    page.reload()
    expect(page.locator(".figures:visible b").nth(1)).to_have_text("900")
    expect(page.get_by_role("row", name="no source files")).to_contain_text("<b id=planted>")
    expect(page.get_by_role("row", name="Widths are mixed")).to_contain_text("large")


def test_a_repository_links_to_its_report_for_the_same_target(visit, tmp_path):
    (tmp_path / "large one.html").write_text(render_html(example_audit()), encoding="utf-8")
    page = visit(render_portfolio_html(portfolio("large%20one.html")), "target=gfx1250")
    page.get_by_role("link", name="large").first.click()
    expect(page.get_by_role("heading", name="Where to start on MI450")).to_be_visible()


def test_the_page_is_accessible_on_a_phone(visit, violations):
    page = visit(render_portfolio_html(portfolio("large.html")), width=360)
    assert violations(page) == []
    assert overflow(page) == 0


def test_a_portfolio_in_which_every_audit_failed_still_renders():
    assert "no source files" in render_portfolio_html(Portfolio(targets=BOTH, repositories=[BROKEN]))
