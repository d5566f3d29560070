import json
from collections import Counter

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from ci.readers import annotations, github_accepts, places, sarif_run
from cli.audits import audit, finding, kernel, location
from wavescope.model import Comparison, Coverage, EffortChange, FileNote, Scope
from wavescope.report import RenderOptions, render

HOSTILE = (
    "x\n::error::a\r::stop-commands::b ##[error]c %0A \x1b[2J <img src=x> [a](http://e.test) ![b](c) `` | **d** @e {0}"
)


def hostile_audit():
    place = location(HOSTILE, "x", path=f"a,b:c{HOSTILE}.cu", label=HOSTILE)
    fault = finding(message=HOSTILE, fix=f"`{HOSTILE}", locations=[place, replace(place, line=9, end_line=9)])
    return audit(
        [fault],
        kernels=[kernel(name=HOSTILE)],
        scope=Scope(name=HOSTILE),
        warnings=[HOSTILE],
        comparison=Comparison(against=HOSTILE, fixed=[fault]),
        coverage=Coverage(skipped=[FileNote(path=HOSTILE, reason=HOSTILE)]),
    )


def many(count, **fields):
    return [finding(locations=[location(line=line)], **fields) for line in range(1, count + 1)]


def compared(*findings):
    return audit(list(findings), comparison=Comparison(against="main"))


def test_an_annotation_holds_place_message_fix_and_kernels():
    (note,) = annotations(render(audit(), "github"))
    assert note == {
        "level": "error",
        "file": "src/a.cu",
        "line": "7",
        "endLine": "7",
        "col": "21",
        "endColumn": "34",
        "title": "Ballot cut (warp/ballot-truncated)",
        "message": "the ballot loses lanes 32 to 63\nFix: Keep it in 64 bits.\n"
        "Impact: wrong-result on gfx942 (high confidence)\nKernels: compact",
    }


def test_annotations_fit_the_caps_and_count_the_rest():
    findings = [f for impact in ("wrong-result", "build-error", "performance") for f in many(25, impact=impact)]
    notes = annotations(render(audit([replace(f, message=f.impact) for f in findings]), "github"))
    assert Counter(note["level"] for note in notes) == {"error": 10, "warning": 10, "notice": 10}
    assert notes[-1]["message"].startswith("46 more annotations left out")


def test_ten_notices_need_no_note_of_omission():
    assert len(places(render(audit(many(10, impact="performance")), "github"))) == 10


def test_changed_lines_outrank_impact_and_impact_outranks_confidence():
    changed = finding(impact="runtime-error", locations=[replace(location(line=3), new=True, changed=True)])
    unsure = finding(confidence="medium", locations=[location(line=2)])
    milder = finding(impact="runtime-error", locations=[location(line=1)])
    assert [line for _, line in places(render(compared(milder, unsure, changed), "github"))] == [3, 2, 1]


def test_a_new_use_is_annotated_where_it_is_and_not_at_the_known_cause():
    uses = [location(line=line, role="use") for line in range(10, 300)]
    uses[200] = replace(uses[200], new=True, label="used here")
    (note,) = annotations(render(compared(finding(locations=[location(), *uses])), "github"))
    assert note["line"] == "210"
    assert "Here: used here." in note["message"]
    assert "See src/a.cu:7" in note["message"]


def test_a_changed_cause_is_annotated_rather_than_an_untouched_fault():
    cause = replace(location(path="config.h", line=2, role="evidence"), changed=True)
    fault = finding(locations=[replace(location(), new=True), cause])
    assert places(render(compared(fault), "github")) == [("config.h", 2)]


def test_repeats_merge_and_long_messages_are_cut():
    (note,) = annotations(render(audit([finding(message="%" * 9000)] * 2), "github"))
    assert len(note["message"]) == 4096


@pytest.mark.parametrize("format", ["github", "sarif", "gitlab", "markdown"])
def test_only_open_and_sure_findings_are_reported(format):
    hidden = [finding(status=status, message="hidden") for status in ("guarded", "suppressed", "baselined")]
    report = audit([finding(), finding(confidence="low", message="unsure"), *hidden])
    assert "loses lanes" in render(report, format)
    assert "unsure" not in render(report, format)
    assert "unsure" in render(report, format, RenderOptions(min_confidence="low"))
    assert "hidden" not in render(report, format, RenderOptions(min_confidence="low"))


@pytest.mark.parametrize("format", ["github", "sarif", "gitlab", "markdown"])
def test_paths_start_at_the_repository_root(format):
    report = audit([finding(locations=[location(path="../include/a.h")])], scope=Scope(subfolder="lib/cuda"))
    assert "lib/include/a.h" in render(report, format)


@pytest.mark.parametrize("format", ["sarif", "gitlab", "markdown"])
def test_audited_text_is_never_a_workflow_command(format):
    text = render(hostile_audit(), format)
    assert annotations(text) == []
    assert "\x1b" not in text


def test_audited_text_stays_inside_its_annotation():
    (note,) = annotations(render(hostile_audit(), "github"))
    assert note["file"].startswith("a,b:cx\n::error::a\r")
    assert "%0A" in note["message"]


def test_audited_text_is_never_markdown_markup():
    blocks = MarkdownIt("commonmark").enable("table").parse(render(hostile_audit(), "markdown"))
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert all("img" not in block.content for block in blocks if block.type == "html_block")
    assert all("@e" not in token.content and "://" not in token.content for token in inline if token.type == "text")


def test_the_summary_shows_the_change_in_kernels_and_effort():
    change = EffortChange(lines_before=2, lines_after=6, ready_before=1, ready_after=0)
    comparison = Comparison(against="main", kernels_before=3, effort={"gfx942": change}, fixed=[finding()])
    text = render(audit([finding(), finding(status="baselined")], comparison=comparison), "markdown")
    assert text.startswith("## wavescope: 1 new finding\n")
    assert "compared with `main`: 1 kernel (-2)" in text
    assert "Findings: **1 wrong-result**, 1 fixed, 1 known before." in text
    assert "| gfx942 (MI300X) | 0 of 1 (-1) | 0.2 (0.2-0.3) | 6 (4.5-10) | +4 |" in text


def test_the_summary_links_to_the_commit():
    scope = Scope(web_url="https://git.test/team/gpu", commit="abc", subfolder="my lib")
    assert "(https://git.test/team/gpu/blob/abc/my%20lib/src/a.cu#L7)" in render(audit(scope=scope), "markdown")


def test_the_summary_of_any_audit_fits_a_comment():
    findings = many(3000, message="<" * 5000, fix="*" * 5000)
    report = audit(findings, warnings=["w" * 900] * 900, comparison=Comparison(against="main", fixed=findings))
    text = render(report, "markdown")
    assert len(text) < 65_536
    assert f"{3000 - text.count('**wrong-result** at'):,} more left out" in text


def test_sarif_has_help_related_locations_and_a_flow_from_the_kernel():
    cause = location(path="a b.h", line=2, role="evidence", label="32 {here}")
    run = sarif_run(render(audit([finding(locations=[location(), cause])]), "sarif"))
    (result,) = run["results"]
    assert "Widen it." in run["tool"]["driver"]["rules"][0]["help"]["markdown"]
    (related,) = result["relatedLocations"]
    assert related["physicalLocation"]["artifactLocation"]["uri"] == "a%20b.h"
    assert related["message"]["text"] == "32 {{here}}"
    assert "[a b.h:2](1)" in result["message"]["text"]
    flow = [step["location"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert [step["physicalLocation"]["region"]["startLine"] for step in flow] == [3, 6, 7]
    assert flow[0]["message"]["text"] == "kernel compact"


def test_sarif_is_valid_when_clean_hostile_or_without_columns_and_rules():
    assert sarif_run(render(audit([]), "sarif"))["results"] == []
    assert sarif_run(render(hostile_audit(), "sarif"))["results"]
    bare = finding(message="table[i](2)", locations=[replace(location(), column=1, end_column=1, excerpt="")])
    assert sarif_run(render(audit([bare], rules={}), "sarif"))["results"]


def test_sarif_keeps_the_worst_findings_within_githubs_limits():
    wide = finding(locations=[location(line=line) for line in range(1, 500)])
    run = github_accepts(json.loads(render(audit([*many(5100, impact="build-error"), wide]), "sarif")))
    assert run["results"][0]["level"] == "error"
    assert "101 more findings" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_gitlab_has_an_entry_for_each_statement_whose_fingerprint_outlasts_a_move():
    def entries(*lines):
        locations = [*(location(line=line) for line in lines), location(line=1, role="evidence")]
        return json.loads(render(audit([finding(locations=locations)]), "gitlab"))

    first, second = entries(7, 9)
    assert first["check_name"] == "warp/ballot-truncated"
    assert first["severity"] == "blocker"
    assert first["location"] == {"path": "src/a.cu", "lines": {"begin": 7}}
    assert first["fingerprint"] != second["fingerprint"]
    assert [entry["fingerprint"] for entry in entries(17, 30)] == [first["fingerprint"], second["fingerprint"]]
