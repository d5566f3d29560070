"""One kernel's view and its call graph."""

from itertools import combinations, pairwise

import pytest
from playwright.sync_api import expect

from browser.example import example_audit, function, place
from browser.pages import view
from cli.audits import finding


def boxes(page):
    return page.locator("#graph .box-name")


def large_kernel():
    """`gemm` reaches 300 helpers, 40 of them at fault behind a chain of 12 calls. The last fault is silent."""
    chain = ["gemm", *(f"layer{at}" for at in range(12))]
    leaves = [f"leaf{at}" for at in range(288)]
    functions = [
        function("forward", "host"),
        *(function(caller, calls=[callee]) for caller, callee in pairwise(chain)),
        function(chain[-1], calls=leaves),
        *map(function, leaves),
    ]
    findings = [
        finding(
            fingerprint=leaf,
            message=f"fault in {leaf}",
            impact="wrong-result" if leaf == "leaf39" else "build-error",
            kernels=["gemm"],
            locations=[place(leaf, "f();", "f")],
        )
        for leaf in leaves[:40]
    ]
    return example_audit(functions=functions, findings=findings)


def test_a_kernel_opens_to_its_effort_launches_findings_and_graph(visit):
    page = visit(example_audit(), "kernels")
    page.get_by_role("link", name="softmax").click()
    expect(view(page).get_by_role("heading", level=1)).to_be_focused()
    expect(boxes(page)).to_have_text(["forward", "softmax", "block_sum", "warp_sum"])
    expect(page.locator("#graph .silent")).to_contain_text("1 silent fault")
    expect(page.get_by_role("region", name="Effort breakdown").get_by_role("cell")).to_have_text(
        ["warp_sum Helper", "Fitted", "20", "10"]
    )
    expect(view(page)).to_contain_text("softmax<<<grid, 128>>>(x);")
    expect(view(page).locator(".message")).to_contain_text(["lane follows the hardware"])


def test_a_large_graph_shows_the_worst_faults(visit):
    page = visit(large_kernel(), "kernel?id=gemm")
    expect(boxes(page)).to_have_text(["forward", "gemm", "layer11", "leaf39", *(f"leaf{at}" for at in range(7))])
    expect(page.locator("#graph")).to_contain_text("via 11 more")
    expect(view(page)).to_contain_text("It reaches 300 helpers, 40 with findings.")


@pytest.mark.parametrize("width", [1280, 360])
def test_the_whole_graph_fits_the_width_and_no_boxes_overlap(visit, width):
    page = visit(large_kernel(), "kernel?id=gemm", width=width)
    page.get_by_role("link", name="Draw 32 more").click()
    expect(boxes(page)).to_have_count(43)
    frames = page.locator("#graph rect").evaluate_all("all => all.map(each => each.getBoundingClientRect())")
    assert max(frame["right"] for frame in frames) < width
    for a, b in combinations(frames, 2):
        assert abs(a["x"] - b["x"]) > a["width"] or abs(a["y"] - b["y"]) > a["height"]


def test_a_box_leads_to_the_findings_in_that_function(visit):
    page = visit(large_kernel(), "kernel?id=gemm")
    page.locator("#graph a", has_text="leaf6").click()
    expect(view(page).locator(".message")).to_have_text(["Fault in leaf6"])
    expect(view(page).locator(".message")).to_be_in_viewport()
