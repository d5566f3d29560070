"""One GPU against another, and one audit against an earlier one."""

import re

from playwright.sync_api import expect

from browser.pages import go, in_each_browser, view
from browser.project import BALLOT_MENDED, audit_project, project, sample
from wavescope.model import Portfolio, open_findings
from wavescope.pipeline.portfolio.summary import add_up, merge_rules, rule_uses, summarise
from wavescope.report.html import render_portfolio_html
from wavescope.report.wording import figure
from wavescope.triage.baseline import compare

pytestmark = in_each_browser


def amount(text):
    return float(text.replace(",", ""))


def test_the_cheapest_gpu_is_named_with_what_the_others_pay_for(visit):
    page = visit(project(), "targets")
    lines = figure(project().effort["gfx1250"].required.lines)
    expect(view(page).locator(".conclusion")).to_have_text(re.compile(f"MI450 is the cheapest.* for {lines} lines"))
    steps = view(page).locator('[aria-label="Lines to edit, by step"]')
    expect(steps.locator("tr", has_text="paired").locator("td").last).to_have_text("Not needed")
    causes = view(page).locator('[aria-label="Findings, by cause"]')
    row = causes.locator("tr", has_text=project().rules["warp/cross-group"].title)
    expect(row.locator("td")).to_have_text(["1", "1", "0"])


def test_no_view_denies_that_the_mi450_has_clusters(visit):
    source = """#include <cooperative_groups.h>
    __global__ void share(int* p) { __shared__ int x; *p = *cooperative_groups::this_cluster().map_shared_rank(&x, 0); }
    void pair(cudaLaunchAttribute* each) { each->id = cudaLaunchAttributeClusterDimension; }"""
    page = visit(audit_project({"src/sort.cu": source}), "targets?target=gfx1250")
    expect(view(page).locator('[aria-label="Hardware"] tr', has_text="clusters").locator("td").last).to_have_text("yes")
    for address, selector in {"summary": ".gpu.chosen", "findings": "#findings", "libraries": "#libraries"}.items():
        go(page, f"{address}?target=gfx1250")
        text = page.locator(selector).text_content()
        assert "cluster" in text
        assert not re.search("no clusters|clusters are not", text)


def test_changes_add_up_in_days_and_lines_and_name_a_rule_that_is_gone(visit):
    page = visit(compare(audit_project(BALLOT_MENDED), project(), "main"), "changes")
    shown = view(page).locator("[data-target=gfx942]")
    for label in ("Engineer-days", "Lines to edit"):
        text = shown.locator(".figures > div", has_text=label).locator("dd").inner_text()
        if moved := re.fullmatch(r"(\S+)\s+down (\S+) from (\S+)", text):
            after, change, before = map(amount, moved.groups())
            assert round(before - after, 1) == change
        assert moved or (label == "Engineer-days" and text.endswith("unchanged"))
    fixed = shown.locator('[aria-label="Fixed"]')
    expect(fixed).to_contain_text(project().rules["warp/ballot-truncated"].title)
    expect(fixed).not_to_contain_text("warp/")


def test_two_folders_called_csrc_have_two_titles(visit):
    titles = [visit(audit_project(name=f"{owner}/csrc")).title() for owner in ("shop", "depot")]
    assert [title.split()[1] for title in titles] == ["shop/csrc", "depot/csrc"]


def test_a_portfolio_sorts_and_says_when_a_table_is_cut_short(visit):
    audits = {"shop": project(), "tinyllm": sample()}
    found = {name: open_findings(audit.findings, "medium") for name, audit in audits.items()}
    rows = [summarise(name, audit, found[name]) for name, audit in audits.items()]
    rules = merge_rules([use for name, audit in audits.items() for use in rule_uses(name, audit, found[name])])
    totals = {target: add_up([row.targets[target] for row in rows]) for target in sample().targets}
    page = visit(render_portfolio_html(Portfolio(targets=list(totals), repositories=rows, totals=totals, rules=rules)))
    table = page.locator(".repositories:visible")
    for sort, names in [("", ["tinyllm", "shop"]), ("days", ["shop", "tinyllm"]), ("silent", ["tinyllm", "shop"])]:
        if sort:
            table.locator(f"[data-sort={sort}] button").click()
        expect(table.locator("tbody th")).to_contain_text(names)
    page.get_by_text(f"These are 15 of {len(rules)} problems").click()
    expect(page.locator(".problems tbody tr:visible")).to_have_count(len(rules))
