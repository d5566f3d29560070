"""The real Triton refuses each rule's Before exactly where the audit reports it, and compiles each After."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support import audit_sources, findings
from tools import libdevice_table
from wavescope.knowledge.rules import load_rule, rule_ids
from wavescope.knowledge.targets import resolve_targets

TARGETS = resolve_targets(["gfx942", "gfx950", "gfx1250"])
CAUSES = {
    "arch/triton-cluster": "num_ctas > 1 not supported",
    "arch/triton-dependent-launch": "PassManager::run failed",
    "arch/triton-dot-precision": "input_precision must be one of",
    "arch/triton-fp8": "doesn't provide conversion",
    "arch/triton-launch-option": "KeyError",
    "library/nvidia-extension": "assembler",
    "library/triton-libdevice": "no attribute 'fast_tanf'",
    "ptx/triton-assembly": "assembler|VGPR",
    "warp/gluon-layout": "threads per warp",
    "warp/triton-num-warps": "too many threads",
}


@pytest.fixture(scope="module")
def triton_installed():
    if not find_spec("triton"):
        (pytest.fail if os.environ.get("WAVESCOPE_REQUIRE_TOOLS") == "1" else pytest.skip)("Triton is not installed")


def test_every_rule_with_a_triton_example_is_compiled():
    assert CAUSES.keys() == {each for each in rule_ids() if ".jit" in load_rule(each).examples()["before"].code}


def test_examples(triton_installed, tmp_path):
    examples = {(rule, side): each.code for rule in CAUSES for side, each in load_rule(rule).examples().items()}
    files = {key: tmp_path / f"example{number}.py" for number, key in enumerate(examples)}
    for key, file in files.items():
        file.write_text(examples[key])
    jobs = {(*key, each.id): [str(file), each.id, each.wave_size] for key, file in files.items() for each in TARGETS}
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("triton_runner.py")],
        input=json.dumps(list(jobs.values())),
        env=os.environ | {"TRITON_CACHE_DIR": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
        check=True,
    )
    audit = audit_sources({files[key].name: code for key, code in examples.items()}, [each.id for each in TARGETS])
    reported = {(each.rule, each.locations[0].path, target) for each in findings(audit) for target in each.targets}
    errors = {job: error for job, error in zip(jobs, json.loads(done.stdout), strict=True) if error}
    assert errors.keys() == {
        (rule, side, on) for rule, side, on in jobs if (rule, files[rule, side].name, on) in reported
    }
    assert {job[:2] for job in errors} == {(rule, "before") for rule in CAUSES}
    assert {job: error[-300:] for job, error in errors.items() if not re.search(CAUSES[job[0]], error)} == {}


def test_the_libdevice_table_is_current(triton_installed):
    assert libdevice_table.FILE.read_text() == libdevice_table.table(), "run: python -m tools.libdevice_table"
