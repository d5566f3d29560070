import csv
import io

import msgspec
import pytest

from cli.audits import audit, finding, kernel, location
from wavescope import WavescopeError
from wavescope.model import Audit, Comparison, KernelEffort
from wavescope.report import FORMATS, RenderOptions, render


def rows(report):
    return list(csv.DictReader(io.StringIO(render(report, "csv"))))


def test_json_escapes_lose_nothing():
    report = audit([finding(message="é \u202e \x9b \x7f \x1b ##[error] \\##[ ##vso[x]")])
    assert render(report, "json").replace("\n", "").isprintable()
    assert msgspec.json.decode(render(report, "json"), type=Audit) == report


def test_json_holds_every_finding_whatever_the_confidence():
    report = audit([finding(confidence="low")])
    assert msgspec.json.decode(render(report, "json", RenderOptions(min_confidence="high")), type=Audit) == report


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_shows_source_when_excerpts_are_left_out(format):
    secret = finding(locations=[location("secret(32);", "32")])
    report = audit([secret], comparison=Comparison(against="main", fixed=[secret]))
    assert "secret" not in render(report, format, RenderOptions(excerpts=False))
    assert "secret" in render(report, "json")


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(WavescopeError, match="text, json"):
        render(audit(), "xml")


def test_csv_has_a_row_for_each_kernel_and_target():
    ready = KernelEffort(tier="ready", standalone_lines=0, share_lines=0)
    both = kernel(targets=kernel().targets | {"gfx1250": ready})
    findings = [finding(), finding(status="baselined"), finding(status="guarded"), finding(kernels=[])]
    first, second = rows(audit(findings, kernels=[both], targets=["gfx942", "gfx1250"]))
    assert (first["kernel"], first["target"], first["tier"], first["wrong_result"]) == (
        "compact",
        "gfx942",
        "mechanical",
        "2",
    )
    assert (first["low_days"], first["high_days"], first["rules"]) == ("0.15", "0.33", "warp/ballot-truncated")
    assert (second["target"], second["tier"], second["wrong_result"], second["rules"]) == ("gfx1250", "ready", "0", "")


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\uff1d1", "a;=1", 'a;"=1', "a,=1"]
)
def test_no_csv_cell_can_run_as_a_formula(name):
    report = audit(kernels=[kernel(name=name, path=name, id=name)])
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(render(report, "csv")), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@\uff1d"))]


@pytest.mark.parametrize("count", [0, 1, 100, 101, 250])
def test_json_that_is_written_in_parts_is_the_text_of_the_whole(count):
    report = audit([finding(message=f"line\nbreak {number}") for number in range(count)])
    assert render(report, "json") == msgspec.json.format(msgspec.json.encode(report), indent=2).decode() + "\n"
