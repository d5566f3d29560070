"""Every kernel, step and count of a real report, against the audit's JSON and the kernels' briefs."""

import msgspec
import pytest

from browser.pages import in_each_browser
from browser.project import BALLOT_MENDED, audit_project, project, sample
from browser.walk import wrong_counts, wrong_kernels, wrong_steps
from support import ROOT
from wavescope.model import Audit
from wavescope.triage.baseline import compare


@pytest.mark.parametrize(("engine", "audit"), [("chromium", sample), ("firefox", sample), ("chromium", project)])
def test_every_kernel_and_step_is_as_in_the_json_and_the_brief(visit, audit):
    page = visit(audit())
    assert [*wrong_kernels(page, audit()), *wrong_steps(page, audit())] == []


@in_each_browser
def test_every_count_leads_to_as_many(visit):
    audit = compare(
        project(), audit_project(BALLOT_MENDED | {"src/pack.cu": "__global__ void old() { register int x; }"}), "main"
    )
    assert list(wrong_counts(visit(audit), audit, ["gfx950"])) == []


def test_an_audit_of_the_first_release_reads_the_same_way(visit):
    audit = msgspec.json.decode((ROOT / "tests/triage/version_1/audit.json").read_bytes(), type=Audit)
    page = visit(audit)
    assert [*wrong_kernels(page, audit), *wrong_steps(page, audit), *wrong_counts(page, audit, audit.targets)] == []
