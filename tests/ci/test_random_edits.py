"""After any edits, a cached audit and `--diff` say what a fresh audit does."""

import random

import msgspec
import pytest

from ci.repositories import Repo
from wavescope import audit
from wavescope.knowledge.targets import resolve_targets
from wavescope.model import open_findings
from wavescope.pipeline.diff import audit_since
from wavescope.settings import Settings
from wavescope.triage.baseline import compare

TARGETS = ["gfx942"]
BUILD = "project(p)\nif(USE_ROCM)\n  add_library(p rows.cu sum.cu blocks.cu lanes.cu {})\n  {}\nendif()\n"
ROWS = """#include "host.h"
__global__ void rows(float* x, int count) {{
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  if (row >= count) return;
  for (int c = threadIdx.x % warpSize; c < 99; c += warpSize) x[row * 99 + c] *= 2;
}}
void run(float* x, int count) {{ rows<<<{}, 256>>>(x, count); }}
"""
HELPER = "__device__ float total(float v) {{\n  for (int o = {}; o; o /= 2) v += __shfl_down(v, o);\n  return v;\n}}\n"
SUM = """#include "width.h"
#include "total.cuh"
__global__ void sum(float* x) {{
  float v = total(x[threadIdx.x]){};
  if (threadIdx.x % warpSize == 0) x[threadIdx.x / warpSize] = v;
}}
void run_sum(float* x) {{ sum<<<1, 256>>>(x); }}
"""
# The first version of each file makes a tree without a wave fault. `None` removes the file.
VERSIONS = {
    "host.h": ["int blocks_for(int);\nint lanes();\n", "// Sizes.\nint lanes();\nint blocks_for(int);\n"],
    "lanes.cu": [f'#include "host.h"\nint lanes() {{ return {lanes}; }}\n' for lanes in (64, 32)],
    "blocks.cu": [
        f'#include "host.h"\nint blocks_for(int count) {{ return (count * {lanes} + 255) / 256; }}\n'
        for lanes in ("lanes()", "64", "32")
    ],
    "rows.cu": [ROWS.format(grid) for grid in ("blocks_for(count)", "count * lanes() / 256", "count / 8")],
    "width.h": [
        "#ifdef NARROW\n#define LANES 32\n#else\n#define LANES warpSize\n#endif\n",
        "#define LANES 32\n",
        "#ifdef WIDE\n#define LANES warpSize\n#else\n#define LANES 32\n#endif\n",
    ],
    "total.cuh": [HELPER.format(start) for start in ("LANES / 2", "16", "warpSize / 2")],
    "sum.cu": [SUM.format(term) for term in ("", " + bias()")],
    "bias.cu": [
        None,
        "__device__ float bias() { return 1; }\n",
        "__device__ float bias() { return (int)__ballot(1); }\n",
    ],
    "CMakeLists.txt": [
        BUILD.format(extra, flags)
        for extra in ("bias.cu", "")
        for flags in ("", "add_definitions(-DNARROW)", "target_compile_definitions(p PRIVATE WIDE)")
    ],
}


def check_edits(folder, edits):
    """Whether the tree has a silent fault, after each edit."""
    repo = Repo.create(folder, {name: texts[0] for name, texts in VERSIONS.items() if texts[0]})
    base, faults = audit(folder, TARGETS, jobs=1), []
    for name, text in edits:
        repo.write({name: text})
        fresh = audit(folder, TARGETS, jobs=1, cache=False)
        assert msgspec.json.encode(audit(folder, TARGETS, jobs=1)) == msgspec.json.encode(fresh), name
        since = audit_since(folder, Settings(targets=resolve_targets(TARGETS), jobs=1), "HEAD")
        assert verdicts(since) == verdicts(compare(fresh, base, "HEAD")), name
        faults.append(any(each.impact == "wrong-result" for each in open_findings(since.findings, "medium")))
    return faults


def verdicts(compared):
    findings = [(each.fingerprint, each.status, each.kernels) for each in compared.findings]
    return findings, compared.comparison.effort, compared.comparison.newly_unknown


def random_edits(seed, count):
    rng, texts = random.Random(seed), {name: versions[0] for name, versions in VERSIONS.items()}
    for _ in range(count):
        name = rng.choice(sorted(VERSIONS))
        texts[name] = rng.choice([each for each in VERSIONS[name] if each != texts[name]])
        yield name, texts[name]


@pytest.fixture(autouse=True)
def outside_a_hook(monkeypatch):
    monkeypatch.delenv("PRE_COMMIT", raising=False)


def test_an_edit_to_a_host_helper_two_files_away_reaches_the_launch(tmp_path):
    wide, narrow = VERSIONS["lanes.cu"]
    assert check_edits(tmp_path, [("lanes.cu", narrow), ("lanes.cu", wide)]) == [True, False]


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_to_sources_and_build_files(tmp_path, seed):
    assert any(check_edits(tmp_path, random_edits(seed, 8)))
