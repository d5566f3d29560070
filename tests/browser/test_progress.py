"""A reader's ticks and rates outlive Back, another GPU and a new audit, and can be sent."""

from msgspec.structs import replace
from playwright.sync_api import expect

from browser.pages import choose_target, go, in_each_browser, open_tab, type_into, view
from browser.project import FILES, audit_project, project
from wavescope.model import Rates

pytestmark = in_each_browser


POWER = "host/power.cpp"


def step_in(path, audit=None, target="gfx942"):
    return next(step for step in (audit or project()).effort[target].plan if step.paths == [path])


def tick(page, step):
    page.locator(f"#step-{step.id}").check()


def expect_ticked(page, *steps):
    expect(page.locator("#steps .done")).to_have_count(len(steps))
    for step in steps:
        expect(page.locator(f"#step-{step.id}")).to_be_checked()


def test_back_keeps_the_ticks_and_the_rates(visit):
    page, step = visit(project(), "kernels"), step_in(POWER)
    open_tab(page, "plan")
    tick(page, step)
    type_into(page.locator("#rate-slow"), "12.5")
    page.go_back()
    expect(page.locator("#kernels")).to_be_visible()
    open_tab(page, "plan")
    expect_ticked(page, step)
    expect(page.locator("#rate-slow")).to_have_value("12.5")


def test_ticks_follow_their_steps_to_another_gpu_and_into_a_new_audit(visit):
    shared, own = step_in(POWER), step_in("src/sort.cu")  # MI450 has clusters
    page = visit(project(), "plan", name="report.html")
    tick(page, shared)
    tick(page, own)
    choose_target(page, "MI450")
    expect_ticked(page, step_in(POWER, target="gfx1250"))

    changes = {"src/norm.cu": "", "src/sort.cu": "", POWER: "// moved down\n" * 9 + FILES[POWER]}
    later = audit_project(changes)
    page = visit(later, page.url.partition("#")[2].replace("gfx1250", "gfx942"), name="report.html")
    expect_ticked(page, step_in(POWER, later))
    expect_ticked(visit(later, "plan", name="report.html"), step_in(POWER, later))


def test_a_tick_does_not_cover_work_that_joins_its_step(visit):
    step = step_in("src/sort.cu")
    tick(visit(project(), "plan", name="report.html"), step)
    later = audit_project({"src/sort.cu": FILES["src/sort.cu"].replace("paired", "coupled")})
    assert step_in("src/sort.cu", later).id == step.id
    page = visit(later, "plan", name="report.html")
    expect_ticked(page)
    expect(page.locator("#steps li", has_text="coupled")).to_contain_text("more work here than where it was ticked")


def test_a_link_carries_the_ticks_to_another_reader(visit):
    page, step = visit(project(), "plan"), step_in(POWER)
    tick(page, step)
    address = page.evaluate("localStorage.clear(), location.hash.slice(1)")
    expect_ticked(visit(project(), address), step)


def test_another_project_has_its_own_ticks(visit):
    tick(visit(project(), "plan", name="report.html"), step_in(POWER))
    other = replace(project(), scope=replace(project().scope, name="depot"))
    expect_ticked(visit(other, "plan", name="report.html"))


def test_a_saved_plan_opens_elsewhere_and_loads_into_a_later_report(visit, save_plan):
    page, step = visit(project(), "plan"), step_in(POWER)
    tick(page, step)
    type_into(page.locator("#rate-fast"), "80")
    saved = save_plan(page)
    page.evaluate("localStorage.clear()")

    page = visit(saved.read_text(encoding="utf-8"), "plan")
    expect_ticked(page, step)
    expect(page.locator("#rate-fast")).to_have_value("80")

    page = visit(project(), "plan")
    expect_ticked(page)
    page.locator("#plan-file").set_input_files(__file__)
    expect(page.locator("#plan-notice")).to_contain_text("holds no plan")
    page.locator("#plan-file").set_input_files(saved)
    expect_ticked(page, step)


def test_a_refused_rate_leaves_no_part_of_itself(visit):
    page = visit(project(), "plan")
    days = page.locator("#days-left").text_content()
    type_into(page.locator("#rate-slow"), "60")
    expect(page.locator("#rate-problem")).to_contain_text("The totals use 20 and 45.")
    page.reload()
    expect(page.locator("#rate-slow")).to_have_value("20")
    expect(page.locator("#days-left")).to_have_text(days)


def test_rates_and_ticks_are_reset_apart_and_clearing_can_be_undone(visit):
    page, step = visit(project(), "plan"), step_in(POWER)
    tick(page, step)
    type_into(page.locator("#rate-slow"), "5")
    page.locator("#rates-reset").click()
    expect(page.locator("#rate-slow")).to_have_value("20")
    expect_ticked(page, step)
    page.locator("#ticks-clear").click()
    expect_ticked(page)
    page.locator("#plan-notice button").click()
    expect_ticked(page, step)


def test_a_rate_reads_as_it_was_given(visit):
    page = visit(replace(project(), rates=Rates(slow_lines_per_day=12.5)))
    expect(view(page)).to_contain_text("12.5 to 45")
    go(page, "summary?slow=17.25")
    expect(view(page)).to_contain_text("17.25 to 45")
