"""What each view shows, and how its controls behave."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from browser.example import COMMIT, NARROW, WIDE, compared_audit, example_audit
from browser.pages import choose_target, go, view
from cli.audits import finding
from wavescope.report.html import render_html


def messages(page):
    return view(page).locator(".finding .message")


def kernel_names(page):
    return page.locator("#kernel-rows a.name")


def test_the_target_switch_changes_every_view(visit):
    page = visit(example_audit())
    wide_and_narrow = {
        "Summary": ("Where to start on MI300X", "Where to start on MI450"),
        "Plan": ("0 of 3 steps done", "0 of 1 step done"),
        "Kernels": ("840", "450"),
        "Findings": ("3 findings", "Use WMMA."),
        "Libraries and PTX": ("MFMA builtins", "WMMA builtins"),
        "Coverage and method": ("675 lines", "338 lines"),
    }
    for tab, (wide, narrow) in wide_and_narrow.items():
        page.get_by_role("navigation", name="Views").get_by_role("link", name=tab).click()
        choose_target(page, "MI300X")
        expect(view(page)).to_contain_text(wide, use_inner_text=True)
        choose_target(page, "MI450")
        expect(view(page)).to_contain_text(narrow, use_inner_text=True)
        expect(view(page)).not_to_contain_text(wide, use_inner_text=True)


def test_the_target_follows_the_reader_to_other_views(visit):
    page = visit(example_audit())
    choose_target(page, "MI450")
    page.get_by_role("link", name="Kernels", exact=True).click()
    page.get_by_role("link", name="softmax").click()
    expect(view(page)).to_contain_text("No findings for MI450.")
    page.go_back()
    expect(view(page).get_by_role("heading")).to_have_text("Kernels on MI450")


def test_gpus_stand_side_by_side(visit):
    page = visit(example_audit(), "targets")
    expect(view(page).get_by_role("row", name="Silent fault").get_by_role("cell")).to_have_text(["2", "0"])
    expect(view(page).get_by_role("row", name="norm").get_by_role("cell")).to_have_text(["Rework", "Ready"])
    expect(view(page).get_by_role("row", name="gemm Rewrite")).to_have_count(0)


def test_kernels_are_searched_sorted_and_filtered(visit):
    page = visit(example_audit(), "kernels")
    expect(kernel_names(page)).to_have_text(["gemm", "norm", "softmax", "copy"])
    page.get_by_role("button", name="Kernel").click()
    expect(kernel_names(page)).to_have_text(["copy", "gemm", "norm", "softmax"])
    page.keyboard.press("Enter")
    expect(kernel_names(page)).to_have_text(["softmax", "norm", "gemm", "copy"])
    expect(page.locator("[aria-sort=descending]")).to_have_text("Kernel")

    view(page).get_by_label("Show").select_option("silent")
    expect(kernel_names(page)).to_have_text(["softmax", "norm"])
    view(page).get_by_label("Tier").first.select_option("rework")
    expect(kernel_names(page)).to_have_text(["norm"])
    page.get_by_role("link", name="Clear filters").click()
    expect(kernel_names(page)).to_have_count(4)
    page.keyboard.press("/")
    page.keyboard.type("src/a.cu SOFT")
    expect(kernel_names(page)).to_have_text(["softmax"])


def test_findings_lead_with_silent_faults_and_are_filtered(visit):
    page = visit(example_audit(), "findings")
    expect(view(page).locator(".finding .tag")).to_have_text(["Silent fault", "Silent fault", "Build error"])
    view(page).get_by_label("Category").select_option("ptx")
    expect(messages(page)).to_have_text(["mma.sync has no AMD form"])
    view(page).get_by_label("Category").select_option("")
    view(page).get_by_label("Search").fill("reduce.cuh")
    expect(messages(page)).to_contain_text(["lane follows"])
    view(page).get_by_label("Search").fill("no such words")
    expect(view(page)).to_contain_text("No finding matches.")
    page.get_by_role("link", name="Clear filters").click()
    page.get_by_role("navigation", name="Causes").get_by_role("link", name="Ballot is cut").click()
    expect(messages(page)).to_have_count(1)
    view(page).get_by_label("Confidence").select_option("low")
    expect(messages(page)).to_have_text(["The ballot loses lanes 32 to 63", "May lose lanes"])


def test_the_least_confidence_sets_the_counts_and_the_filter(visit):
    page = visit(render_html(example_audit(), min_confidence="low"))
    expect(page.locator("[data-total=silent]").first).to_have_text("3")
    go(page, "findings")
    expect(messages(page)).to_have_count(4)


@pytest.mark.parametrize(("status", "reason"), [("Guarded", "#ifndef USE_ROCM"), ("Suppressed", "Lanes above 31 idle")])
def test_findings_set_aside_are_one_click_away(visit, status, reason):
    page = visit(example_audit(), "findings")
    page.get_by_role("link", name=f"{status} 1").click()
    expect(view(page)).to_contain_text(reason)


def test_guarded_findings_that_the_plan_pays_for_are_blockers_but_not_counted_as_open(visit):
    audit = example_audit()
    audit.effort[WIDE].plan[-1].findings.append("hidden")
    audit.kernels[2].targets[WIDE].breakdown[0].findings.append("hidden")
    page = visit(audit)
    page.get_by_role("link", name="Tensor-core PTX").first.click()
    expect(view(page).locator(".finding .chip")).to_have_text(["Not ported"])
    expect(page.locator("#statuses a")).to_have_text(["Open3", "Open or not ported4", "Guarded1", "Suppressed1"])
    go(page, "kernel?id=gemm")
    expect(view(page)).to_contain_text("of 2 findings")


def test_a_finding_shows_both_ends_the_reason_the_fix_and_its_kernels(visit):
    page = visit(example_audit(), "finding?id=mix")
    expect(view(page).locator("mark")).to_have_text(["16", "warpSize"])
    expect(view(page).locator("pre .keyword")).to_have_text(["for", "int", "int"])
    expect(view(page).locator("dd")).to_contain_text(
        ["A wave has 64 lanes.", "Start from warpSize / 2.", "softmaxnorm"]
    )
    expect(page.get_by_role("link", name="src/reduce.cuh:7")).to_have_attribute(
        "href", f"https://example.org/team/demo/blob/{COMMIT}/csrc/src/reduce.cuh#L7"
    )


def test_a_statement_shows_its_further_lines(visit):
    audit = example_audit()
    place = replace(audit.findings[0].locations[0], excerpt="  asm(", end_line=12, continuation=['    "<b>;"'])
    page = visit(replace(audit, findings=[finding(locations=[place])]), "findings")
    expect(view(page).locator("pre")).to_have_text(["7asm(", '8 "<b>;" \N{HORIZONTAL ELLIPSIS} to line 12'])


def test_columns_count_code_points(visit):
    audit = example_audit()
    place = replace(audit.findings[0].locations[0], excerpt='\tf("\U0001f600", 32);', column=9, end_column=11)
    page = visit(replace(audit, findings=[finding(locations=[place])]), "findings")
    expect(view(page).locator("mark")).to_have_text("32")


def test_long_lists_are_paged(visit):
    many = [finding(fingerprint=str(at), message=f"number {at:02}") for at in range(60)]
    page = visit(example_audit(findings=many), "findings?page=2")
    expect(messages(page)).to_have_count(25)
    page.get_by_role("link", name="Next").click()
    expect(messages(page)).to_have_text([f"Number {at}" for at in range(50, 60)])
    view(page).locator("summary").last.click()
    expect(view(page).locator(".finding").last).to_contain_text("Keep it in 64 bits.")
    view(page).get_by_label("Search").fill("number")
    expect(view(page)).to_contain_text("Page 1 of 3")


def test_a_shared_link_opens_the_same_view(visit):
    page = visit(example_audit(), "findings")
    choose_target(page, "MI450")
    view(page).get_by_label("Search").fill("mma & more=")
    view(page).get_by_label("Impact").select_option("build-error")
    seen = view(page).inner_text()
    other = visit(example_audit(), page.url.partition("#")[2])
    expect(other.get_by_role("radio", name="MI450")).to_be_checked()
    expect(view(other).get_by_label("Search")).to_have_value("mma & more=")
    assert view(other).inner_text() == seen


def test_a_damaged_link_still_gives_a_page(visit):
    page = visit(example_audit())
    for address, text in {
        "nowhere?target=gfx0": "Where to start on MI300X",
        "data": "Porting demo",
        "kernel?id=gone": "No such kernel",
        "finding?id=gone": "No such finding",
        "kernel?id=norm&in=length&page=-3": "2 findings",
        "kernels?sort=constructor&only=constructor&page=99": "4 kernels",
        "kernels?step=x": "A step that MI300X does not need",
        "findings?status=%&confidence=x": "3 findings",
        "places?id=constructor": "No such list",
        "plan?slow=0&fast=x&done=9.x": "15\N{EN DASH}60",
    }.items():
        go(page, address)
        expect(view(page)).to_contain_text(text)


def test_a_baseline_shows_what_is_new_what_is_fixed_and_how_effort_moved(visit):
    page = visit(compared_audit())
    page.get_by_role("link", name="1 finding new, 1 fixed").click()
    expect(view(page).locator("dd:visible")).to_have_text(
        ["1", "1", "30up 1 from 29", "900up 20 from 880", "1down 1 from 2", "4unchanged"]
    )
    view(page).get_by_role("region", name="Fixed").get_by_role("link").first.click()
    expect(messages(page)).to_have_text(["The shuffle read the wrong lane"])
    expect(view(page).locator(".source a")).to_have_count(0)  # its line is not in this commit
    page.get_by_role("link", name="New 1").click()
    expect(messages(page)).to_have_text(["The ballot loses lanes 32 to 63"])
    go(page, f"changes?target={NARROW}")
    expect(view(page)).to_contain_text("Nothing new.", use_inner_text=True)


def test_known_findings_still_count_against_the_port(visit):
    expect(visit(compared_audit()).locator("[data-total=silent]").first).to_have_text("2")


def test_libraries_routes_and_coverage_are_listed(visit):
    page = visit(example_audit())
    for address, texts in {
        "libraries": ["hipBLAS", "4 of 5 uses", "cublasXtSgemm", "Matrix multiply"],
        "routes": ["Another compiler", "Carried3", "Blocked1", "cuBLASPartial", "Not there."],
        "coverage": ["blob.cu", "binary file", "mystery", "25% is fitted", "75% is judgement"],
    }.items():
        go(page, address)
        for text in texts:
            expect(view(page)).to_contain_text(text)
