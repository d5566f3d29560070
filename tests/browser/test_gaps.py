"""Unknown kernels and witnesses in the report."""

import pytest
from playwright.sync_api import expect

from browser.pages import PHONE, go, overflow, view
from support import audit_sources
from wavescope.model import Witness
from wavescope.triage.baseline import compare

SOURCE = """__global__ void plain(int* p) { *p = 1; }
__global__ void opaque(int* p) { *p = mystery(*p); }
__global__ void both(int* p) { *p = __dp4a(mystery(*p), 1, 0); }
__global__ void faulty(int* p) { register int x = 1; *p = x; }
"""


@pytest.fixture(scope="module")
def audit():
    audit = compare(audit_sources(SOURCE), audit_sources(SOURCE.partition("\n")[0]), "base")
    audit.findings[0].witness = Witness(text="thread 32 reads <b>lane</b> 31", grid=(1, 1, 1), block=(64, 1, 1))
    return audit


def test_changes_name_the_newly_unknown_kernels(visit, audit):
    expect(view(visit(audit, "changes")).locator(".gaps a")).to_have_text("opaque")


def test_no_tick_makes_a_kernel_with_a_gap_ready(visit, audit):
    page = visit(audit, "plan")
    ready = page.locator("dd:has(#kernels-ready) > *")
    expect(ready).to_have_text(["1", "of 4; 1 unknown"])
    for box in page.locator("#steps input").all():
        box.check()
    expect(ready).to_have_text(["2", "of 4; 2 unknown"])
    page.get_by_role("link", name="Leaves 1 kernel unknown").click()
    expect(page.locator("#kernel-rows a.name")).to_have_text("both")


def test_a_witness_is_given_in_words(visit, audit):
    page = visit(audit, f"finding?id={audit.findings[0].fingerprint}")
    expect(view(page)).to_contain_text("Thread 32 reads <b>lane</b> 31")


def test_the_gaps_can_be_read_on_a_phone(visit, violations, audit):
    page = visit(audit, width=PHONE)
    for address in ("coverage", "kernel?id=a.cu::opaque"):
        go(page, address)
        expect(view(page)).to_contain_text("mystery is called")
        assert (violations(page), overflow(page)) == ([], 0)
