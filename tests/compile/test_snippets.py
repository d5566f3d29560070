"""The marked lines, and no others, are build errors of the snippet's rule."""

import pytest

from compiler.snippets import CASES, marked
from support import audit_sources, findings, flagged_lines


@pytest.mark.parametrize(("rule", "source"), CASES.values(), ids=CASES)
def test_marked_lines_are_reported(rule, source):
    audit = audit_sources(source)
    assert flagged_lines(audit, rule) == marked(source)
    assert {each.rule for each in findings(audit) if each.impact == "build-error"} <= {rule}


@pytest.mark.parametrize(("shipped", "lines"), [("shim/other.h", [1]), ("shim/cub/block/block_scan.cuh", [])])
def test_a_header_that_hipify_leaves_may_have_a_stand_in(shipped, lines):
    files = {"a.cu": "#include <cub/block/block_scan.cuh>\n__global__ void k() {}\n", shipped: "#pragma once\n"}
    files["shim/cub/cub.cuh"] = "#include <hipcub/hipcub.hpp>\n"
    assert flagged_lines(audit_sources(files), "library/left-by-hipify") == lines


@pytest.mark.parametrize(("header", "lines"), [("<cmath>", [2]), ('"geometry/math.hpp"', [])])
def test_a_missing_header_may_declare_a_math_function(header, lines):
    source = f"#include {header}\nnamespace geometry {{ float scale(float x) {{ return rsqrt(x); }} }}\n"
    assert flagged_lines(audit_sources(source), "arch/device-call-on-host") == lines
