"""The comparison's judgement on audits made by hand. tests/ci/test_diff.py tries it on real sources."""

import pytest
from msgspec.structs import replace

from cli.audits import audit, finding, kernel
from wavescope.model import Coverage, FileNote, Function, Location
from wavescope.triage.baseline import compare
from wavescope.triage.changes import changed_lines
from wavescope.triage.fingerprints import assign_fingerprints
from wavescope.triage.gate import failing_findings

VOTE = "unsigned mask = __ballot(keep);"
COUNT = "total += __popc(votes[row]) * weight;"


def place(text=VOTE, function="a.cu::vote", line=7, role="edit"):
    path = function.partition("::")[0]
    return Location(
        path=path, line=line, end_line=line, role=role, function=function, excerpt=text, digest="".join(text.split())
    )


def fault(*locations, **fields):
    return finding(**{"locations": list(locations) or [place()], "kernels": []} | fields)


def tree(*findings, kernels=(), **fields):
    homes = {location.function for each in findings for location in each.locations}
    functions = [Function(id=id_, name=id_, kind="device", path="", line=1, end_line=1) for id_ in homes]
    defined = [kernel(id=id_, path=id_.partition("::")[0], name=id_.split("::")[1].split("#")[0]) for id_ in kernels]
    return audit(list(findings), kernels=defined, functions=functions, **fields)


def new_lines(now, before, changes=None):
    findings = compare(now, before, "base", changes).findings
    return [place.line for each in findings if each.status == "open" for place in each.locations if place.new]


@pytest.mark.parametrize(
    "moved",
    [
        place(line=70),
        place("unsigned  mask=__ballot( keep );"),
        place(function="b.cu::vote"),
        place(function="a.cu::poll"),
        place(function="b.cu::poll"),
        place(function="a.cu::vote#2"),
        place(VOTE.replace("keep", "wanted")),
        place(VOTE.replace("keep", "wanted"), function="b.cu::vote"),
        place(VOTE.replace("keep", "wanted"), function="a.cu::poll"),
        place(role="use"),
    ],
)
def test_a_moved_renamed_or_edited_statement_is_neither_new_nor_fixed(moved):
    result = compare(tree(fault(moved)), tree(fault()), "base")
    assert [each.status for each in result.findings] == ["baselined"]
    assert result.comparison.fixed == []


def test_another_fault_in_place_of_a_fixed_one_is_new():
    result = compare(tree(fault(place(COUNT))), tree(fault()), "base")
    assert [each.status for each in result.findings] == ["open"]
    assert len(result.comparison.fixed) == 1


def test_a_copy_of_a_known_statement_is_new_even_in_a_file_that_sorts_first():
    assert new_lines(tree(fault(place(function="0.cu::vote", line=3)), fault()), tree(fault())) == [3]


def test_a_new_use_of_a_known_cause_is_new_and_marked_alone():
    known = [place(), place(COUNT, "a.cu::first", 20, "use")]
    assert new_lines(tree(fault(*known, place(COUNT, "a.cu::second", 30, "use"))), tree(fault(*known))) == [30]


def test_lost_reordered_and_regrouped_locations_are_not_new():
    one, two, three = place(), place(COUNT, line=8), place("third();", line=9)
    before = tree(fault(one, two, three))
    assert new_lines(tree(fault(three, two)), before) == []
    assert new_lines(tree(fault(one, two), fault(one, three)), before) == []
    assert new_lines(tree(fault(one, place("why();", line=2, role="evidence"))), before) == []
    assert compare(tree(fault(three)), before, "base").comparison.fixed == []


def test_of_identical_statements_the_changed_one_is_new():
    now = tree(fault(place(line=7), place(line=8)))
    assert new_lines(now, tree(fault()), lambda path: {7: VOTE}) == [7]
    assert new_lines(now, tree(fault()), lambda path: {8: VOTE}) == [8]


@pytest.mark.parametrize(
    "milder",
    [
        {"impact": "performance"},
        {"confidence": "low"},
        {"targets": ["gfx942"]},
        {"status": "guarded"},
        {"status": "suppressed"},
    ],
)
def test_a_finding_that_got_worse_is_new_and_one_that_got_better_is_not(milder):
    both = ["gfx942", "gfx950"]
    worse, better = (tree(fault(**{"targets": both} | fields), targets=both) for fields in ({}, milder))
    assert new_lines(worse, better) == [7]
    assert new_lines(better, worse) == []


def test_a_guard_with_a_fallback_fixes_a_finding_but_a_suppression_or_an_unread_file_does_not():
    def fixed(now):
        return len(compare(now, tree(fault()), "base").comparison.fixed)

    assert fixed(tree(fault(status="guarded"))) == 1
    assert fixed(tree(fault(status="suppressed"))) == 0
    assert fixed(tree(coverage=Coverage(skipped=[FileNote(path="a.cu", reason="binary")]))) == 0


def test_new_known_and_fixed_are_judged_for_each_target():
    both = ["gfx942", "gfx950"]
    narrow, wide = (tree(fault(targets=on, fingerprint="f"), targets=both) for on in (both[:1], both))
    gained = compare(wide, narrow, "base")
    assert [(each.status, each.targets) for each in gained.findings] == [("baselined", both[:1]), ("open", both[1:])]
    assert gained.findings[0].fingerprint == "f" != gained.findings[1].fingerprint
    assert gained.comparison.fixed == []
    lost = compare(narrow, wide, "base")
    assert [each.status for each in lost.findings] == ["baselined"]
    assert [each.targets for each in lost.comparison.fixed] == [both[1:]]


def test_a_sibling_rule_on_the_same_statement_is_known_but_another_rule_is_not():
    before = tree(fault(rule="warp/mixed-width"))
    assert new_lines(tree(fault(rule="warp/cross-group")), before) == []
    assert new_lines(tree(fault(rule="warp/narrow-mask")), before) == [7]


def test_a_compared_audit_serves_as_a_baseline():
    stored = compare(tree(fault()), tree(fault()), "base")
    assert new_lines(tree(fault()), stored) == []


@pytest.mark.parametrize(
    ("reached", "defined", "is_new"),
    [
        (["a.cu::k", "a.cu::added"], [], True),
        (["a.cu::k", "a.cu::other"], [], True),
        (["a.cu::added"], ["a.cu::k"], True),
        (["a.cu::renamed"], [], False),
        (["b.cu::k"], [], False),
        (["a.cu::k#2"], ["a.cu::k"], False),
        ([], [], False),
    ],
)
def test_a_kernel_that_comes_to_reach_a_known_fault_makes_it_new(reached, defined, is_new):
    before = tree(fault(kernels=["a.cu::k"]), kernels=["a.cu::k", "a.cu::other"])
    now = tree(fault(kernels=reached), kernels=sorted({*reached, *defined, "a.cu::other"}))
    assert bool(new_lines(now, before)) == is_new


def test_equal_statements_in_renamed_files_keep_their_own_kernels():
    def files(**kernel_by_file):
        ids = [f"{file}.cu::{name}" for file, name in kernel_by_file.items()]
        return tree(*(fault(place(function=f"{id_[:4]}::"), kernels=[id_]) for id_ in ids), kernels=ids)

    assert new_lines(files(x="second", y="first"), files(a="first", b="second")) == []


def test_a_baseline_for_other_settings_is_warned_of():
    now = tree(fault(targets=["gfx942", "gfx950"]), targets=["gfx942", "gfx950"])
    result = compare(now, tree(fault(), rocm="6.4"), "old.json")
    assert result.findings[0].status == "baselined"
    assert result.warnings[0].startswith("old.json was made without gfx950 and for ROCm 6.4")


def test_the_gate_counts_open_findings_that_are_bad_and_sure_enough():
    report = audit([finding(impact="build-error", confidence="medium"), finding(status="baselined")])
    assert failing_findings(report, "build-error", "medium")
    assert failing_findings(report, "performance", "low")
    assert not failing_findings(report, "runtime-error", "medium")
    assert not failing_findings(report, "build-error", "high")
    assert not failing_findings(report, None, "low")


def test_fingerprints_are_unique_and_outlast_moves_and_renamed_files():
    findings = [fault(), fault(place(line=8)), fault(place(COUNT, line=9))]
    moved = [fault(replace(f.locations[0], line=f.locations[0].line + 5, function="z.cu::vote#2")) for f in findings]
    assign_fingerprints(findings)
    assign_fingerprints(moved[::-1])
    assert len({each.fingerprint for each in findings}) == 3
    assert [each.fingerprint for each in moved] == [each.fingerprint for each in findings]


def test_changed_lines_are_those_added_or_edited_beyond_whitespace():
    assert changed_lines(["a", "b", "c", "d"], ["new", "  a", "B", "d", "d"]) == {1: "new", 3: "B", 4: "d"}
