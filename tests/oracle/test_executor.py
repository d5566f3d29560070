"""The executor against known answers."""

import re
from pathlib import Path

import pytest

from oracle.executor import STUCK, TRAPPED, BuildError, built
from oracle.labels import NoLabel, differs_at_64

KNOWN = Path(__file__).with_name("known.cu")


@pytest.mark.parametrize("hip", [False, True], ids=["cuda", "hip"])
@pytest.mark.parametrize("lanes", [32, 64])
def test_known_answers(lanes, hip):
    with built(KNOWN, lanes, hip) as program:
        for perturb in (False, True):
            outcome = program.run(perturb=perturb)
            assert re.fullmatch(r"\d{4,} checks, 0 failures\n", outcome.output), outcome
        if hip:  # each digit picks a mask in `bad_mask`
            assert [program.run(digit).status for digit in "1234"] == [TRAPPED] * 4
            assert program.run("5").status == (TRAPPED if lanes == 32 else 0)
        elif lanes == 32:  # a mask that names lanes which wait at a barrier
            assert program.run("b").status == STUCK


@pytest.mark.parametrize(
    ("case", "message"), [(1, "64-bit integer"), (2, "64-bit integer"), (3, "constant expression"), (4, "4 or 8 bytes")]
)
def test_what_hip_rejects(case, message):
    with pytest.raises(BuildError, match=message), built(KNOWN, 64, hip=True, flags=[f"-DREJECT={case}"]):
        pass


def label(folder, statement):
    source = folder / "a.cu"
    source.write_text(f"""
        __global__ void kernel(int* out) {{ {statement}; }}
        int main() {{ int out[64]; kernel<<<1, 64>>>(out); printf("%d", out[40]); }}""")
    return differs_at_64(source)


@pytest.mark.parametrize(("width", "differs"), [("32", False), ("warpSize", True)])
def test_labels(tmp_path, width, differs):
    assert label(tmp_path, f"out[threadIdx.x] = __shfl_sync(~0u, threadIdx.x, 0, {width})") == differs


def test_a_race_gets_no_label(tmp_path):
    with pytest.raises(NoLabel, match="schedule"):
        label(tmp_path, "out[40] = threadIdx.x")
