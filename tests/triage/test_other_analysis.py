"""A baseline whose wave analysis blamed the same faults on other lines."""

import pytest
from msgspec.structs import replace

from cli.audits import audit, finding, kernel
from wavescope.model import ANALYSIS_VERSION, Function, Launch, Location
from wavescope.triage.baseline import compare

LINES = {
    2: ("lane", "return threadIdx.x % warpSize;"),
    11: ("sum", "int warp = threadIdx.x >> 5;"),
    12: ("sum", "if (lane() == 0) partial[warp] = value;"),
    13: ("sum", "total = __shfl(total, 0);"),
    14: ("sum", "int warp = threadIdx.x >> 5;"),
    21: ("other", "out[threadIdx.x / 32] = lane();"),
    31: ("run", "sum<<<rows / 8, 256>>>(data);"),
}


def fault(*lines, evidence=(), **fields):
    places = [
        Location(path="a.cu", line=n, end_line=n, role=role, function=f"a.cu::{LINES[n][0]}", digest=LINES[n][1])
        for role, numbers in (("edit", lines), ("evidence", evidence))
        for n in numbers
    ]
    return finding(**{"rule": "warp/mixed-width", "locations": places, "kernels": ["a.cu::sum"]} | fields)


def tree(*findings, version=ANALYSIS_VERSION, longer="", launch=LINES[31][1], other_calls=("a.cu::lane",)):
    kinds = {"lane": "device", "sum": "kernel", "other": "kernel", "run": "host"}
    calls = {"sum": ["a.cu::lane"], "other": list(other_calls)}
    functions = [
        Function(
            id=f"a.cu::{name}",
            name=name,
            kind=kind,
            path="a.cu",
            line=1,
            end_line=9 + (name == longer),
            calls=calls.get(name, []),
        )
        for name, kind in kinds.items()
    ]
    launches = {"sum": [Launch(path="a.cu", line=31, function="a.cu::run", excerpt=launch)], "other": []}
    kernels = [kernel(id=f"a.cu::{name}", name=name, path="a.cu", launches=each) for name, each in launches.items()]
    return replace(audit(list(findings), kernels=kernels, functions=functions), analysis_version=version)


BASELINE = tree(fault(11, evidence=[2], confidence="medium"), version=1)
BOTH = ["a.cu::other", "a.cu::sum"]


def statuses(now, before=BASELINE):
    result = compare(now, before, "baseline.json")
    return [each.status for each in result.findings], len(result.comparison.fixed)


@pytest.mark.parametrize(
    "same",
    [
        fault(11, confidence="high", message="in other words"),
        fault(2, evidence=[11]),
        fault(12, evidence=[11]),
        fault(12, 11, 31),
        fault(13, 2, rule="warp/cross-group"),
        fault(31, 11, rule="warp/launch-mismatch", impact="runtime-error"),
        fault(11, 21, kernels=BOTH),
    ],
)
def test_a_fault_that_is_blamed_on_other_lines_stays_known(same):
    assert statuses(tree(same)) == (["baselined"], 0)


def test_findings_that_are_merged_stay_known():
    before = tree(fault(11, evidence=[2]), fault(21, evidence=[2], kernels=BOTH[:1]), version=1)
    assert statuses(tree(fault(2, kernels=BOTH)), before) == (["baselined"], 0)


def test_a_listed_line_stays_known_in_a_function_that_has_grown():
    assert statuses(tree(fault(2, evidence=[11]), longer="lane")) == (["baselined"], 0)


@pytest.mark.parametrize(
    "now",
    [
        tree(fault(13)),
        tree(fault(13, evidence=[2])),
        tree(fault(11, rule="warp/absent-lanes")),
        tree(fault(11, 13), longer="sum"),
        tree(fault(11, 14), longer="sum"),
        tree(fault(11, 31), launch="sum<<<rows / 4, 256>>>(data);"),
        tree(fault(11, 21, kernels=BOTH), longer="other"),
        tree(fault(2, kernels=BOTH), longer="other"),
    ],
    ids=["apart", "evidence alone", "other rule", "added", "copied", "launch changed", "further use", "further kernel"],
)
def test_a_new_fault_is_new_all_the_same(now):
    assert statuses(now)[0] == ["open"]


def test_a_kernel_that_did_not_call_the_helper_before_is_new():
    before = tree(fault(11, evidence=[2]), version=1, other_calls=())
    assert statuses(tree(fault(2, kernels=BOTH)), before)[0] == ["open"]


def test_within_one_version_a_further_line_is_new():
    assert statuses(tree(fault(11, 13)), tree(fault(11)))[0] == ["open"]
