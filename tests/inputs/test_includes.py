"""Whatever a source includes is read, and what cannot be found is a gap."""

import subprocess

import pytest

import wavescope
from inputs.snippets import FAULT, HELPER, faulty_files, gaps, kernel, tiers
from support import audit_sources, findings, write_tree


def calling(header):
    return kernel("count(x, out);", f"#include {header}")


@pytest.mark.parametrize("name", ["count.hu", "count.def", "deep/count.impl", "count.txt"])
def test_any_suffix(name):
    audit = audit_sources({"a.cu": calling(f'"{name.rpartition("/")[2]}"'), name: HELPER})
    assert (faulty_files(audit), audit.coverage.skipped, audit.coverage.files) == ([name], [], 2)


def test_a_header_that_git_ignores():
    audit = audit_sources({"a.cu": calling('"gen/count.h"'), "gen/count.h": HELPER, ".gitignore": "*.h"})
    assert (faulty_files(audit), audit.coverage.skipped) == (["gen/count.h"], [])


def test_a_header_that_a_macro_names():
    source = kernel("count(x, out);", '#define HEADER "count.hu"\n#include HEADER')
    assert faulty_files(audit_sources({"a.cu": source, "count.hu": HELPER})) == ["count.hu"]


def test_a_header_that_the_build_makes_of_a_template():
    assert faulty_files(audit_sources({"a.cu": calling('"count.h"'), "cmake/count.h.in": HELPER})) == [
        "cmake/count.h.in"
    ]


@pytest.mark.parametrize("written", ['"../../lib/util/count.h"', '"lib/util/count.h"', '"count.h"', "<util/count.h>"])
@pytest.mark.parametrize("audited", ["apps/demo", "apps/demo/a.cu"])
def test_elsewhere_in_the_repository(tmp_path, written, audited):
    write_tree(tmp_path, {"apps/demo/a.cu": calling(written), "lib/util/count.h": HELPER, "lib/b.cu": kernel(FAULT)})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    audit = wavescope.audit(tmp_path / audited, "gfx942", jobs=1, cache=False)
    assert faulty_files(audit) == ["../../lib/util/count.h"]


@pytest.mark.parametrize("written", ['"../count.h"', '"link.h"'])
def test_nothing_outside_the_repository(tmp_path, written):
    write_tree(tmp_path, {"repo/a.cu": calling(written), "repo/.git/HEAD": "", "count.h": HELPER})
    (tmp_path / "repo/link.h").symlink_to("../count.h")
    audit = wavescope.audit(tmp_path / "repo", "gfx942", jobs=1, cache=False)
    assert (audit.findings, gaps(audit)[0]) == ([], ("missing-header", "a.cu"))


FRAGMENTS = {
    "within a fragment": {
        "a.cu": kernel('#include "outer.def"'),
        "outer.def": '{\n#include "f.def"\n}',
        "f.def": FAULT,
    },
    "in a helper": {
        "a.cu": kernel("count(x, out);", kernel('#include "f.def"', head="__device__ void count")),
        "f.def": FAULT,
    },
    "with the macros at each include": {
        "a.cu": kernel(
            '#define T unsigned long long\n#include "f.def"\n#undef T\n#define T unsigned\n#include "f.def"'
        ),
        "f.def": "{ T votes = __ballot_sync(~0ull, x[threadIdx.x] > 0); atomicAdd(out, __popcll(votes)); }",
    },
    "that includes itself": {"a.cu": kernel('#include "f.def"'), "f.def": f'{FAULT}#include "f.def"\n'},
}


@pytest.mark.parametrize("name", FRAGMENTS)
def test_a_fragment_is_part_of_the_function(name):
    audit = audit_sources(FRAGMENTS[name])
    assert [each.kernels for each in findings(audit, "warp/ballot")] == [["a.cu::k"]]
    assert not audit.coverage.partial


def test_a_fragment_s_calls_and_tokens_count_for_each_kernel_that_includes_it():
    source = HELPER + "".join(kernel('#include "f.def"', head=f"__global__ void {name}") for name in "kj")
    audit = audit_sources({"a.cu": source, "f.def": 'count(x, out);\nasm("mov.u32 %0, %%smid;" : "=r"(*out));'})
    blamed = {each.category: each.kernels for each in findings(audit) if each.impact != "performance"}
    assert blamed == {"warp": ["a.cu::j", "a.cu::k"], "ptx": ["a.cu::j", "a.cu::k"]}


def test_a_launch_in_a_fragment():
    source = kernel("out[threadIdx.x] = 0;") + 'void run(float* x, int* out) {\n#include "f.def"\n}\n'
    audit = audit_sources({"a.cu": source, "f.def": "k<<<1, 32 * warpSize>>>(x, out);"})
    assert "f.def" in [launch.path for launch in audit.kernels[0].launches]
    assert not audit.coverage.partial


def test_a_fragment_that_the_amd_build_skips():
    source = kernel('#ifndef USE_ROCM\n#include "f.def"\n#else\n*out = 1;\n#endif')
    assert findings(audit_sources({"a.cu": source, "f.def": FAULT})) == []


@pytest.mark.parametrize(
    ("macros", "head"),
    [
        ("#define KERNEL __global__ void", "KERNEL k"),
        ('#include "deep.h"\n#define KERNEL extern "C" GLOBAL', "KERNEL void k"),
        ("#define KERNEL(name) __global__ void name", "KERNEL(k)"),
    ],
)
def test_a_kernel_behind_another_header_s_macro(macros, head):
    files = {"m.h": macros, "deep.h": "#define GLOBAL __global__", "a.cpp": kernel(FAULT, '#include "m.h"', head)}
    assert faulty_files(audit_sources(files)) == ["a.cpp"]


@pytest.mark.parametrize(
    "source",
    [
        calling('"proj/count.cuh"'),
        calling("HEADER_OF_THE_BUILD"),
        kernel("out[threadIdx.x / GROUP] = 1;", '#include "config.h"'),
        kernel('#include "body.inc"'),
        kernel("*out = 1;", '#include "config.h"') + "void run() { k<<<1, THREADS>>>(0, 0); }",
    ],
)
def test_a_missing_header_is_a_gap(source):
    audit = audit_sources(source)
    assert ("missing-header", "a.cu") in gaps(audit) and tiers(audit) == ["unknown"]


@pytest.mark.parametrize(
    "source",
    [
        *map(calling, ["<vector>", "<some/library.h>", '"cuda_fp16.h"', '"cub/cub.cuh"', '"ATen/ATen.h"', '"math.h"']),
        kernel("const int N = 4; Pair p(1, N), q(2, N); *out = fmaxf(p.a + q.a, FLT_MAX);", '#include "log.h"'),
        kernel("count(x, out);", '#ifndef USE_ROCM\n#include "nvidia.h"\n#endif'),
    ],
)
def test_a_header_that_is_not_the_project_s_or_not_needed_is_none(source):
    assert "missing-header" not in dict(gaps(audit_sources(source)))


def test_an_excluded_header_stays_unread():
    audit = audit_sources({"a.cu": calling('"count.h"'), "count.h": HELPER}, excludes=["count.h"])
    assert not audit.findings and "missing-header" not in dict(gaps(audit))


JINJA = """{# A comment's text #}
{% for name in names %}
{{ includes }}
template <class T>
{% if fast %}
__global__ void k_{{ name }}(const {{ dtype }}* x, int* out) {
{% else %}
__global__ void slow_{{ name }}(const {{ dtype }}* x, int* out) {
{% endif %}
  const int tile = {{ tile | default(4) }};
FAULT}
{% endfor %}
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.jinja", JINJA.replace("FAULT", FAULT)),
        ("k.cu.in", kernel(f"@TYPE@ tile = ${{TILE}};\n{FAULT}", "#cmakedefine FAST 1")),
    ],
)
def test_a_template_is_read_around_its_markup(name, text):
    audit = audit_sources({name: text, "chat.jinja": "{{ user }} asks about cuda"})
    [finding], [note] = findings(audit, "warp/ballot"), audit.coverage.partial
    assert "__ballot_sync" in finding.locations[0].excerpt and len(finding.kernels) == 1
    assert (note.path, audit.coverage.files) == (name, 1) and "template" in note.reason and ";" not in note.reason


def test_cuda_in_a_string_is_read():
    audit = audit_sources({"a.cpp": 'auto source = R"(\n__global__ void k() {})";\n'})
    assert ([(kernel.id, kernel.line) for kernel in audit.kernels], audit.coverage.partial) == ([("a.cpp::k", 2)], [])


@pytest.mark.parametrize("included", ["body.inc", "outer.inc"])
def test_a_fragment_shares_its_includer_s_locals(included):
    body = f'#include "{included}"\n*out = twice(*out);'
    files = {
        "a.cu": f'#include "absent.h"\ntemplate <class F, int SIZE> __global__ void k(F op, int* out) {{\n{body}\n}}\n',
        "outer.inc": '#include "body.inc"\n',
        "body.inc": "auto twice = [](int n) { return 2 * n; };\n*out = op(SIZE);\n",
    }
    assert gaps(audit_sources(files)) == []
    assert ("unknown-call", "body.inc") in gaps(audit_sources(files | {"body.inc": "auto twice = other(1);\n"}))
