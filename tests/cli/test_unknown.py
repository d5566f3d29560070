"""Unknown kernels, witnesses and unread files in every format, and at the gate."""

import csv
import io
import json
import os

import pytest

from ci.readers import annotations, sarif_run
from cli.audits import audit, finding
from cli.trees import CLEAN, FAULTY
from support import write_tree
from wavescope.detectors import Unchecked, all_detectors
from wavescope.detectors.detection import DETECTORS
from wavescope.facts import collection
from wavescope.model import Witness
from wavescope.report import FORMATS, RenderOptions, render
from wavescope.report.brief import briefs_for, render_briefs
from wavescope.report.terminal import Terminal

UNKNOWN = "__global__ void opaque(float* p) {\n  *p = mystery(*p);\n}\n"
REASON = "is called, but is in neither the code that was read nor a known library"
WITNESS = Witness(text="thread 32 reads lane 31 of the other group", grid=(1, 1, 1), block=(256, 1, 1), thread=32)


def flat(text):
    return " ".join(text.split())


@pytest.fixture
def unknown(workspace):
    write_tree("unknown", {"kernel.cu": UNKNOWN + CLEAN})


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_kernel_and_its_gap(wavescope, unknown, format):
    code, out, _ = wavescope("audit", "unknown", "--format", format)
    assert code == 0
    assert all(words in flat(out) for words in (REASON, "mystery", "opaque", "kernel.cu"))
    assert "unknown" in out.lower()


def test_a_gap_has_its_place_where_machines_look_for_it(wavescope, unknown):
    def output(format):
        return wavescope("audit", "unknown", "--target=gfx942", "--format", format).out

    (note,) = annotations(output("github"))
    assert (note["level"], note["file"], note["line"]) == ("notice", "kernel.cu", "2")
    run = sarif_run(output("sarif"))
    (note,) = run["invocations"][0]["toolExecutionNotifications"]
    assert (run["results"], note["locations"][0]["physicalLocation"]["region"]["startLine"]) == ([], 2)
    (entry,) = json.loads(output("gitlab"))
    assert (entry["severity"], entry["location"]) == ("info", {"path": "kernel.cu", "lines": {"begin": 2}})
    rows = [(row["tier"], row["gaps"][:12]) for row in csv.DictReader(io.StringIO(output("csv")))]
    assert rows == [("unknown", "kernel.cu:2:"), ("ready", "")]
    assert "No open findings, but 1 unknown kernel." in output("text")
    assert "| 1 of 2 | 1 |" in output("markdown")


def test_many_gaps_keep_within_githubs_cap_and_say_so(wavescope, workspace):
    write_tree("many", {"a.cu": "".join(UNKNOWN.replace("opaque", f"k{number}") for number in range(12))})
    notes = annotations(wavescope("audit", "many", "--format=github").out)
    assert len(notes) == 10
    assert notes[-1]["message"].startswith("3 more annotations left out")
    assert "7 more gaps" in wavescope("audit", "many").out
    assert wavescope("audit", "many", "--all").out.count("unknown[unknown-call]") == 12


def test_the_brief_the_portfolio_and_explain_know_the_tier(wavescope, unknown):
    brief = flat(wavescope("kernel", "opaque", "unknown", "--target=gfx942").out)
    assert "Tier unknown" in brief
    assert f"`kernel.cu:2`, on gfx942: `mystery` {REASON}" in brief
    assert "None was found." in brief
    portfolio = json.loads(wavescope("portfolio", "unknown", "clean", "--target=gfx942", "--format=json").out)
    assert portfolio["totals"]["gfx942"]["tiers"] == {
        "ready": 2,
        "unknown": 1,
        "mechanical": 0,
        "rework": 0,
        "rewrite": 0,
    }
    assert "missing-header" in wavescope("explain", "unknown").out
    assert "a kind of gap" in wavescope("explain", "unknown-call").out


def test_the_gate_fails_on_an_unknown_kernel_only_if_asked(wavescope, unknown):
    assert wavescope("audit", "unknown", "--fail-on=performance").code == 0
    assert wavescope("audit", "clean", "--fail-on-unknown").code == 0
    assert wavescope("audit", "faulty", "--fail-on-unknown").code == 0
    code, _, err = wavescope("audit", "unknown", "--fail-on-unknown")
    assert (code, "gate failed: 1 unknown kernel" in err) == (1, True)
    write_tree("unknown", {"wavescope.toml": "fail-on-unknown = true"})
    assert wavescope("audit", "unknown").code == 1
    assert wavescope("audit", "unknown", "--no-fail-on-unknown").code == 0


@pytest.mark.parametrize(
    ("files", "newly_unknown"),
    [
        ({"kernel.cu": "\n\n" + CLEAN + UNKNOWN}, []),
        ({"kernel.cu": UNKNOWN.replace("opaque", "renamed") + CLEAN}, []),
        ({"kernel.cu": CLEAN, "moved.cu": UNKNOWN}, []),
        ({"kernel.cu": UNKNOWN + CLEAN.replace("2.0f", "mystery(1)")}, ["kernel.cu::double_all"]),
        ({"other.cu": UNKNOWN.replace("opaque", "further")}, ["other.cu::further"]),
    ],
)
def test_after_a_comparison_only_a_newly_unknown_kernel_fails(wavescope, unknown, files, newly_unknown):
    wavescope("audit", "unknown", "--target=gfx942", "--format=json", "--output=baseline.json")
    write_tree("unknown", files)
    arguments = "audit", "unknown", "--target=gfx942", "--baseline=baseline.json", "--fail-on-unknown"
    code, out, _ = wavescope(*arguments, "--format=json")
    assert (code, json.loads(out)["comparison"]["newly_unknown"]) == (bool(newly_unknown), {"gfx942": newly_unknown})
    assert wavescope(*arguments).out.count("unknown[") == len(newly_unknown)


@pytest.mark.parametrize("format", ["text", "json", "html", "sarif", "github", "markdown"])
def test_a_witness_is_shown_but_not_shared_without_excerpts(format):
    report = audit([finding(witness=WITNESS)])
    assert WITNESS.text in flat(render(report, format))
    assert WITNESS.text not in flat(render(report, format, RenderOptions(excerpts=False)))


def test_the_brief_and_sarif_hold_the_witness():
    report = audit([finding(witness=WITNESS)])
    assert WITNESS.text in flat(render_briefs(briefs_for(report.kernels[0].name, report), "text", Terminal()))
    (result,) = sarif_run(render(report, "sarif"))["results"]
    assert result["properties"]["witness"]["block"] == [256, 1, 1]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_names_what_was_not_read(wavescope, workspace, format):
    garbled = {f"garbled{number}.cu": "__global__ void k() { @ }" for number in range(3)}
    write_tree("clean", {"binary.cu": b"\0\0\0\1" * 9 + b"\1\0" * 9 + b"\0\1" * 9} | garbled)
    code, out, err = wavescope("audit", "clean", "--format", format)
    assert code == 0
    assert all(name in (err if format == "csv" else out) for name in ("binary.cu", *garbled))


def lose_a_source(monkeypatch):
    os.symlink("nowhere.cu", "clean/lost.cu")


def lose_a_parser(monkeypatch):
    write_tree("clean", {"lost.cu": FAULTY})
    decode = collection.decode
    monkeypatch.setattr(collection, "decode", lambda data: os._exit(9) if b"ballot" in data else decode(data))


def lose_an_analysis(monkeypatch):
    def fails(context):
        for site in context.program.occurrences(["no_kernel_here"]):
            yield Unchecked("failure", site, "its worker ran out of time")

    write_tree("clean", {"lost.cu": "__device__ void no_kernel_here() {}"})
    all_detectors()
    monkeypatch.setitem(DETECTORS, fails, ())


@pytest.mark.parametrize("lose", [lose_a_source, lose_a_parser, lose_an_analysis])
@pytest.mark.parametrize("gate", ["--fail-on=wrong-result", "--fail-on-unknown"])
def test_no_gate_passes_on_a_failed_analysis_and_the_outputs_are_written(wavescope, workspace, monkeypatch, lose, gate):
    lose(monkeypatch)
    arguments = "audit", "clean", "--no-cache", "--format=json", "--output=out.json", "--html=out.html"
    code, _, err = wavescope(*arguments, gate)
    assert (code, "the analysis failed for 1 path: lost.cu" in err) == (2, True)
    assert [note["path"] for note in json.loads((workspace / "out.json").read_text())["coverage"]["failed"]] == [
        "lost.cu"
    ]
    assert "lost.cu" in (workspace / "out.html").read_text()
    assert wavescope(*arguments).code == 0
    assert wavescope(*arguments, gate, "--exclude=lost.cu").code == 0


def test_what_is_passed_over_on_purpose_is_no_failure(wavescope, workspace):
    write_tree("clean", {"env/pyvenv.cfg": "", "build/CMakeCache.txt": ""})
    os.symlink("kernel.cu", "clean/again.cu")
    code, out, _ = wavescope("audit", "clean", "--fail-on=performance", "--format=json")
    assert (code, len(json.loads(out)["coverage"]["skipped"])) == (0, 3)
