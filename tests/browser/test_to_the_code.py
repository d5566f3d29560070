"""From a figure or a name to the lines of source behind it."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from browser.pages import go, in_each_browser, view
from browser.project import audit_project, kernel_named, project
from wavescope.report.wording import figure

pytestmark = in_each_browser


def address_of(name):
    return f"kernel?{urlencode({'id': kernel_named(name).id})}"


def test_unresolved_launches_and_calls_lead_to_their_lines(visit):
    page = visit(project(), "coverage")
    view(page).get_by_text("1 unresolved").click()
    expect(view(page).locator("pre")).to_have_text("15elsewhere<<<1, 64>>>(out);")
    go(page, "coverage?at=calls")
    view(page).get_by_text("1 caller").click()
    expect(view(page).locator("mark")).to_have_text("mystery")


def test_an_unknown_kernel_shows_its_gap(visit):
    page = visit(project())
    view(page).locator(".gpu.chosen .legend a", has_text="Unknown").click()
    view(page).get_by_text("opaque").click()
    expect(view(page).locator(".gaps li")).to_contain_text(["src/pack.cu:22mystery is called"])


def test_kernels_are_counted_by_language(visit):
    page = visit(project())
    page.locator(".languages:visible tr", has_text="Triton").locator("a").first.click()
    expect(page.locator("#kernel-rows a.name")).to_have_text(["scale"])
    expect(page.locator('[data-param="language"]')).to_have_value("triton")


def test_excerpts_reach_the_grid_and_the_instruction(visit):
    page = visit(project(), address_of("normalise"))
    expect(page.locator("#launches")).to_contain_text("<<<4, 128, 0, stream>>>")
    go(page, address_of("early"))
    expect(page.locator("#launches pre")).to_contain_text(["gridDim = dim3(7)", "blockDim = dim3(96)", "config, early"])
    go(page, address_of("lane"))
    expect(page.locator("#kernel-findings .source").first).to_contain_text("%%laneid")


def test_a_box_and_a_row_lead_to_the_lines_of_their_own_function(visit):
    page = visit(project(), address_of("pack"))
    lines = page.locator("#kernel-findings .source:not(.diff) .gutter")
    expect(lines).to_have_text(["1", "2"])
    expect(page.locator("#graph a .box-name")).to_have_text(["widen", "widen"])
    page.locator("#graph a", has_text="pack.cu:2").click()
    expect(lines).to_have_text(["2"])
    view(page).locator(".breakdown tr", has_text="src/pack.cu:1").locator("a").first.click()
    expect(lines).to_have_text(["1"])


def test_kernels_are_found_by_place_or_launcher_and_namesakes_are_told_apart(visit):
    page = visit(project(), "kernels?sort=name")
    search, names = page.locator('#kernels [data-param="q"]'), page.locator("#kernel-rows a.name")
    for query, found in {"src/norm.cu:5": ["count_kept"], "run_layer": ["count_kept", "fill", "normalise"]}.items():
        search.fill(query)
        expect(names).to_have_text(found)
    search.fill("fill")
    expect(page.locator("#kernel-rows .place")).to_have_text(["src/norm.cu:9", "src/pack.cu:23"])


def test_a_route_does_not_carry_a_kernel_whose_launch_it_blocks(visit):
    page = visit(project(), "routes")
    blocker = view(page).locator(".route", has_text="SCALE").locator(".blocker", has_text="cudaLaunchKernelEx")
    blocker.locator("a").click()
    expect(page.locator("#kernel-rows a.name")).to_have_text(["early"])
    go(page, "kernels?of=route:scale:carried")
    expect(page.locator("#kernel-rows")).to_contain_text("portable")
    expect(page.locator("#kernel-rows")).not_to_contain_text("early")


def test_code_that_amd_never_compiles_is_no_work_for_a_ready_kernel(visit):
    page = visit(project(), address_of("portable"))
    expect(page.locator("#kernel-findings")).to_have_text("No findings for MI300X.")
    expect(view(page).locator(".aside > summary")).to_contain_text("1 finding set aside")


def test_a_librarys_uses_and_a_familys_statements_lead_to_their_lines(visit):
    page = visit(project(), "libraries")
    view(page).locator("tr", has_text="hipCUB").get_by_text("2 uses").click()
    expect(view(page).locator(".source .gutter")).to_have_text(["3", "12"])
    page.go_back()
    view(page).locator("[data-target=gfx942] tr", has_text="ex2").get_by_text("1 guarded").click()
    expect(view(page).locator(".source")).to_contain_text(["src/pack.cu:17in quickGuarded"])


def test_a_finding_shows_its_witness_as_lanes_and_its_fix_as_a_diff(visit):
    page = visit(project(), "findings?cause=warp/ballot-truncated")
    lanes = "all => all.flatMap((lane, at) => lane.matches('.read, .own') ? [at] : [])"
    assert page.locator(".on-nvidia .lane").evaluate_all(lanes) == list(range(32, 64))
    assert page.locator(".on-target .lane").evaluate_all(lanes) == list(range(33))  # and thread 32 itself
    expect(page.locator(".witness text")).to_contain_text(["Warp 0", "Warp 1", "Wave 0: threads 0\N{EN DASH}63"])
    expect(page.locator(".diff del")).to_contain_text(["= __ballot_sync("])
    expect(page.locator(".diff ins")).to_contain_text(["#include", "= warp32_ballot("])


def test_the_verdict_and_the_blockers_are_of_the_required_work(visit):
    optional = "__global__ void __cluster_dims__(2, 1, 1) tick(int* p) { *p = 1; }\n"
    page = visit(audit_project({"extras/clock.cu": optional, "src/sort.cu": ""}))
    card = page.locator(".gpu.chosen")
    expect(card.locator("[data-total=rewrite]")).to_have_text("1")
    expect(card.locator(".verdict")).to_have_text("Portable with edits")
    expect(card.locator(".causes")).not_to_contain_text("cluster")


def test_required_effort_leads_and_the_optional_parts_have_their_steps(visit):
    page, effort = visit(project()), project().effort["gfx942"]
    card = page.locator(".gpu.chosen")
    expect(card.locator(".headline b").first).to_have_text(figure(effort.required.days))
    for name, estimate in {"lines": effort.required, "after-fix": effort.after_fix, "parity": effort.total}.items():
        expect(card.locator(f"[data-total={name}]")).to_have_text(figure(estimate.lines))
    card.get_by_text("Full parity", exact=True).click()
    view(page).locator("[data-target=gfx942] .bars a", has_text=effort.optional[0].reason).click()
    expect(page.locator("#steps .files")).to_have_text(["extras/clock.cu"])
