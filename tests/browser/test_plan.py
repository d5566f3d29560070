"""The plan's what-if totals. The example's steps cost 20, 40 and 840 lines, each from half to double, at 30 a day."""

from html import escape

from playwright.sync_api import expect

from browser.example import WIDE, example_audit
from browser.pages import view
from wavescope.model import Estimate, TargetEffort
from wavescope.report.html import render_html


def expect_totals(page, days, lines, ready):
    expect(page.locator("#plan-totals b")).to_have_text([days, lines, ready])


def test_ticking_steps_updates_the_totals(visit):
    page = visit(example_audit(), "plan")
    expect_totals(page, "30", "900", "1")
    page.get_by_label("Redesign gemm").check()
    expect_totals(page, "2", "60", "2")
    expect(page.locator("#curve")).to_contain_text("2 ready")
    page.get_by_label("Fix warp_sum").check()
    page.get_by_label("Widen the ballot").check()
    expect_totals(page, "0", "0", "4")
    page.keyboard.press("Space")
    expect_totals(page, "1.3", "40", "3")


def test_a_kernel_is_ready_only_when_all_its_steps_are_done(visit):
    page = visit(example_audit(), "plan")
    page.get_by_label("Widen the ballot").check()  # norm also needs warp_sum
    expect_totals(page, "29", "860", "1")
    page.get_by_label("Fix warp_sum").check()
    expect_totals(page, "28", "840", "3")


def test_rates_change_the_days_in_every_view(visit):
    page = visit(example_audit(), "plan")
    page.get_by_label("Slow day").fill("10")
    page.get_by_label("Fast day").fill("40")
    expect_totals(page, "45", "900", "1")
    page.get_by_role("link", name="Summary").click()
    expect(view(page).locator("[data-days]")).to_have_text(["45", "23\N{EN DASH}90", "23", "11\N{EN DASH}45"])
    expect(view(page)).to_contain_text("Lines at 20 a day, the middle of 10 to 40.")


def test_impossible_rates_are_refused(visit):
    page = visit(example_audit(), "plan")
    for slow in ("0", "", "-4", "46"):
        page.get_by_label("Slow day").fill(slow)
        expect(page.get_by_role("alert")).to_contain_text("above zero")
        expect_totals(page, "30", "900", "1")


def test_a_step_leads_to_its_findings_and_kernels(visit):
    page = visit(example_audit(), "plan")
    page.get_by_role("link", name="1 finding").last.click()
    expect(view(page).locator(".message")).to_have_text(["mma.sync has no AMD form"])
    page.go_back()
    page.get_by_role("link", name="Frees 1 kernel").first.click()
    expect(page.locator("#kernel-rows a.name")).to_have_text(["softmax"])


def test_effort_is_drawn_by_folder(visit):
    page = visit(example_audit(), "plan")
    expect(view(page).locator(".bars:visible").first.locator("li")).to_have_text(["gemm810", "src90"])
    view(page).get_by_role("link", name="src", exact=True).click()
    expect(page.locator("#step-tally")).to_contain_text("3 stepsIn src/")


def test_the_script_rounds_as_python_does(visit):
    audit = example_audit()
    for days, text in [((0.25, 12.5), "0.3\N{EN DASH}13"), ((0.01, 1013.5), "<0.1\N{EN DASH}1,014")]:
        total = Estimate(lines=30, low_lines=days[0] * 30, high_lines=days[1] * 30)
        audit.effort[WIDE] = TargetEffort(total=total)
        assert f">{escape(text)}</span>" in render_html(audit)
        expect(visit(audit).locator("[data-days]").nth(1)).to_have_text(text)


def test_steps_can_be_listed_by_size_and_keep_their_numbers(visit):
    page = visit(example_audit(), "plan")
    page.get_by_role("link", name="Largest first").click()
    expect(page.locator("#steps label")).to_have_text(["3. Redesign gemm", "2. Widen the ballot", "1. Fix warp_sum"])
    expect(page.locator("#steps li").first).to_contain_text("gemm/tile.cu")
    page.get_by_label("Redesign gemm").check()
    expect_totals(page, "2", "60", "2")


def test_a_long_plan_prints_whole(visit):
    audit = example_audit()
    audit.effort[WIDE].plan *= 15
    page = visit(audit, "plan")
    for event, steps in [("beforeprint", 45), ("afterprint", 20)]:
        page.evaluate("name => dispatchEvent(new Event(name))", event)
        expect(page.locator("#steps li")).to_have_count(steps)
