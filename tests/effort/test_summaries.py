"""What the terminal, Markdown and CSV say of the estimate."""

import csv
import io

import pytest

from support import audit_sources
from wavescope.report.csv import render_csv
from wavescope.report.markdown import render_markdown
from wavescope.report.terminal import Terminal
from wavescope.report.text.summary import summary_blocks

BUILD = 'option(USE_HIP "" OFF)\nif(USE_HIP)\n  enable_language(HIP)\nendif()\nadd_library(p a.cu)\n'
MASKS = "__global__ void sum(int* p) {\n" + "  *p += __shfl_xor_sync(0xffffffff, *p, 1);\n" * 24 + "}\n"
ODD = "__global__ void odd(int* p) {\n" + '  asm("unheard.of.u32 %0;" : "=r"(*p));\n' * 10 + "}\n"


def summary(audit):
    blocks = summary_blocks(audit, audit.findings, Terminal(width=200), show_all=False)
    return [" ".join(line.split()) for block in blocks for line in block]


@pytest.fixture(scope="module")
def audit():
    found = audit_sources({"CMakeLists.txt": BUILD, "a.cu": MASKS, "tests/b.cu": ODD})
    found.kernels[1].language = "triton"
    return found


def test_the_summary_leads_with_the_required_days(audit):
    lines, effort = summary(audit), audit.effort["gfx942"]
    assert f"Effort engineer-days {effort.required.days:.1f}" in lines
    assert "days after the fix 0" in lines
    assert f"days for full parity {effort.total.days:.1f}" in lines
    assert "Fix: `wavescope fix` mends 1 of the 2 findings" in lines
    assert "Optional: only in full parity: tests, examples and benchmarks" in lines
    assert "Kernels: on gfx942, CUDA 1 mechanical; Triton 1 rework" in lines
    assert not any("odd" in line for line in lines), "an optional step is no first step"


def test_a_project_that_builds_for_amd_is_told_so(audit):
    clean = audit_sources({"CMakeLists.txt": BUILD, "a.cu": "__global__ void k(int* p) { *p = 1; }\n"})
    assert "ROCm: The project already has a build for AMD (CMakeLists.txt): no edit" in "".join(summary(clean))
    assert "has a build for AMD (`CMakeLists.txt`): the effort is what is left" in render_markdown(audit)


def test_markdown_and_csv_count_languages_and_fixable_findings(audit):
    text = render_markdown(audit)
    assert "2 kernels (1 CUDA, 1 Triton)" in text and "| Days after the fix | Days for full parity |" in text
    rows = [
        (row["language"], row["fixable"], bool(row["optional"]))
        for row in csv.DictReader(io.StringIO(render_csv(audit)))
    ]
    assert rows == [("cuda", "1", False), ("triton", "0", True)]
