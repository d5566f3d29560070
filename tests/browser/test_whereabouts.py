"""A reader who follows a link and comes back finds the list as it was."""

from playwright.sync_api import expect

from browser.pages import choose_target, in_each_browser, view
from browser.project import project, sample

pytestmark = in_each_browser


def test_back_from_a_kernel_returns_to_the_open_row(visit):
    page = visit(sample(), "findings")
    row = view(page).locator(".finding").nth(4)
    row.locator("summary").click()
    link = row.locator(".kernel-links dd a").first
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    link.dispatch_event("click")
    expect(page.locator("#kernel")).to_be_visible()
    assert page.evaluate("scrollY") == 0 < scrolled
    page.go_back()
    expect(link).to_be_in_viewport()
    assert abs(page.evaluate("scrollY") - scrolled) < 2


def test_all_findings_keeps_the_filters(visit):
    page = visit(project(), "findings?category=arch")
    page.locator('#findings [data-param="q"]').fill("widen")
    view(page).get_by_text("Link to this finding").click()
    view(page).get_by_text("All findings").first.click()
    expect(page.locator("#finding-tally b")).to_have_text("1 finding")
    expect(page.locator('#findings [data-param="q"]')).to_have_value("widen")
    expect(page.locator('#findings [data-param="category"]')).to_have_value("arch")


def test_a_cause_that_this_gpu_lacks_is_named_and_can_be_cleared(visit):
    page = visit(project(), "findings?cause=warp/cross-group")
    choose_target(page, "MI450")
    expect(view(page).locator(".empty a")).to_have_text(["Show all", "1 on MI300X", "1 on MI355X"])
    view(page).locator(".filter", has_text=project().rules["warp/cross-group"].title).click()
    expect(view(page).locator(".finding").first).to_be_visible()
