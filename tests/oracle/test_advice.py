"""Each warp rule's Before goes wrong at 64 lanes, and its After is right on both vendors, in partial waves too."""

import re
import shutil
import subprocess
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest

from oracle.executor import TRAPPED, BuildError, built
from support import ROOT
from wavescope.knowledge.rules import all_rules

RULES = {rule.id.removeprefix("warp/"): rule for rule in all_rules() if rule.category == "warp"}
DRIVERS = tomllib.loads(Path(__file__).with_name("drivers.toml").read_text(encoding="utf-8"))
AFTER = [name for name, driver in DRIVERS.items() if "both" not in driver]
BEFORE = [name for name in AFTER if "before" not in DRIVERS[name]]
REJECTED = [name for name in BEFORE if RULES[name].impact == "build-error"]
BUILDING = [name for name in BEFORE if name not in REJECTED]
MACHINES = {"nvidia": (32, False), "wave32": (32, True), "wave64": (64, True)}

PRELUDE = """
float input(int i) { return i * 37 % 101 - 30; }
float total(const float* values, int n) { return n ? values[0] + total(values + 1, n - 1) : 0; }
template <class F> bool each(int n, F holds) { return !n || (holds(n - 1) && each(n - 1, holds)); }
float x[1024], y[1024], out[1024];
int k[1024];
"""
MAIN = """
int main(int, char** argv) {
  for (int i = 0; i < 1024; i++) x[i] = y[i] = input(i), k[i] = i;
  %s
}
"""


def scoped(name, side, code):
    undefine = "".join(f"#undef {macro}\n" for macro in re.findall(r"#define (\w+)", code))
    return f"namespace {side}_{name.replace('-', '_')} {{\n{code}\n}}\n{undefine}"


def with_host_pass(code):
    """hipcc compiles the launcher without the GPU's macros, so the example's own are defined again in front of it."""
    start = re.search(r"(?m)^void |\Z", code).start()
    directives = "".join(re.findall(r"(?m)^#.*\n", code[:start]))
    host = f'#pragma push_macro("__GFX9__")\n#undef __GFX9__\n{directives}#pragma pop_macro("__GFX9__")\n'
    return code[:start] + host + code[start:]


def write_program(folder, examples):
    """One program for all `examples`, which runs the one that its argument names."""
    parts, calls = [PRELUDE], []
    for name, side in examples:
        code = with_host_pass(RULES[name].examples()[side].code)
        parts.append(scoped(name, side, f"{code}bool check() {{ {DRIVERS[name]['check']} }}"))
        check = f"{side}_{name.replace('-', '_')}::check()"
        calls.append(f'if (!strcmp(argv[1], "{name} {side}")) puts({check} ? "right" : "wrong");')
    (folder / "examples.cu").write_text("".join(parts) + MAIN % "\n".join(calls))
    return folder / "examples.cu"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    examples = [(name, "before") for name in BUILDING] + [(name, "after") for name in AFTER]
    source = write_program(tmp_path_factory.mktemp("advice"), examples)
    with ExitStack() as stack:
        yield {machine: stack.enter_context(built(source, *mode)) for machine, mode in MACHINES.items()}


def is_right(program, name, side):
    outcomes = [program.run(f"{name} {side}", perturb=perturb) for perturb in (False, True)]
    assert all(each.status or each.output for each in outcomes), "the example was not run"
    return all(each == (0, "right\n", "") for each in outcomes)


def test_every_rule_has_a_driver_or_a_reason():
    assert set(DRIVERS) == set(RULES)


@pytest.mark.parametrize("name", BUILDING)
def test_before(programs, name):
    assert is_right(programs["wave64"], name, "before") == (RULES[name].impact == "performance")
    if RULES[name].wave_size == 64:
        assert is_right(programs["wave32"], name, "before")


@pytest.mark.parametrize("name", REJECTED)
def test_before_does_not_build(tmp_path, name):
    source = write_program(tmp_path, [(name, "before")])
    refusal = r"64-bit integer|not a constant expression|undeclared identifier '__AMDGCN"
    with pytest.raises(BuildError, match=refusal), built(source, 64, hip=True):
        pass


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("name", AFTER)
def test_after(programs, name, machine):
    assert is_right(programs[machine], name, "after")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_nvcc_builds_every_after_without_a_warning(tmp_path):
    source = tmp_path / "after.cu"
    source.write_text("".join(scoped(name, "after", RULES[name].examples()["after"].code) for name in AFTER))
    done = subprocess.run(["nvcc", "-ptx", "-Werror", "all-warnings", source], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_the_wide_forms_of_bit_functions(tmp_path):
    """The table in the page of `warp/ballot-truncated`, on a mask whose highest lane is 20."""
    rows = re.findall(r"(?m)^\| `(.*__(?:clz|brev)\(m\))`.*\| `(.*)` \|$", RULES["ballot-truncated"].doc())
    prints = "".join(f'printf("%llu ", (unsigned long long)({wide}));' for _, wide in rows)
    (tmp_path / "a.cu").write_text(f"int main() {{ const unsigned long long m = 1 << 20 | 1; {prints} }}")
    for lanes in (32, 64):
        with built(tmp_path / "a.cu", lanes, hip=True) as program:
            assert program.run().output == f"20 {lanes - 21} {1 << lanes - 1 | 1 << lanes - 21} "


def test_the_ported_sample_in_a_partial_wave(tmp_path):
    (tmp_path / "a.cu").write_text("""
        #include <hip/hip_runtime.h>
        #include "common/warp.cuh"
        __global__ void sample(float* sum) { *sum = tinyllm::warp_reduce(1, tinyllm::Sum()); }
        __global__ void all_ones() { __shfl_xor_sync(~0ull, 1, 1); }
        int main(int argc, char**) {
          float sum;
          if (argc > 1) all_ones<<<1, 32>>>();
          sample<<<1, 32>>>(&sum);
          printf("%g", sum);
        }""")
    folders = [f"-I{ROOT}/samples/tinyllm-ported/{each}" for each in ("src", "include")]
    with built(tmp_path / "a.cu", 64, hip=True, flags=folders) as program:
        assert program.run() == (0, "32", "")
        assert program.run("all ones").status == TRAPPED
