"""What an audit says of the code that it read, parsed or passed over."""

import pytest

from support import audit_sources
from wavescope.report import render

PLAIN = "__global__ void plain(int* p) { *p = 1; }\n"
SHUFFLES = "__global__ void k(int* p) {\n  *p = __shfl_down(*p, 1);\n  %s\n}\n"


def test_only_functions_with_values_to_follow_count_as_parsed():
    audit = audit_sources(PLAIN + SHUFFLES % "")
    coverage = audit.coverage
    assert (coverage.functions, coverage.functions_parsed, coverage.functions_parsed_cleanly) == (2, 1, 1)
    assert "2 functions read, 1 of the 1 with values to follow parsed cleanly" in " ".join(render(audit).split())
    assert not coverage.partial


@pytest.mark.parametrize("statement", ["int = = 3;", "BROKEN;"])
def test_a_syntax_error_is_named_at_its_line(statement):
    coverage = audit_sources("#define BROKEN int = = 3\n" + SHUFFLES % statement).coverage
    assert (coverage.functions_parsed, coverage.functions_parsed_cleanly) == (1, 0)
    assert [note.reason for note in coverage.partial] == ["syntax not understood in 1 function, first on line 4"]


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("*p = @SIZE@;", "line 2 holds a character that is not C++"),
        ("\x1b[31m*p = 1;\x1b[0m", "line 2 holds a character that is not C++"),
        ("*p = (1 + 2;", "a bracket in the function on line 1 has no partner"),
    ],
)
def test_garbled_code_is_named_although_it_is_not_parsed(statement, reason):
    coverage = audit_sources(f"__global__ void k(int* p) {{\n{statement}\n}}\n").coverage
    assert [note.reason for note in coverage.partial] == [reason]


@pytest.mark.parametrize(
    ("host_code", "is_read"),
    [
        ("// as the CUDA kernel does\nint f() { return 1; }", False),
        ("/* see cudaMalloc\n and cuInit */ int f() { return 1; }", False),
        ('int f() { puts("http://host"); return cudaFree(0); }', True),
        ('int f() { glob("/*"); return cuInit(0); /* done */ }', True),
        ('#include "cuda.h"', True),
    ],
)
def test_a_file_that_speaks_of_cuda_only_in_comments_is_host_code(host_code, is_read):
    coverage = audit_sources({"a.cu": PLAIN, "b.cpp": host_code}).coverage
    assert (coverage.files, coverage.host_only_files) == (2, 0 if is_read else 1)
