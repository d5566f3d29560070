"""`--diff` and `--baseline` on real sources."""

import json

import pytest

from ci.readers import places
from ci.repositories import Repo
from ci.sources import clean, faulty
from wavescope.cli import main

HELPER = """\
__device__ unsigned vote(int keep) {
    unsigned votes = __ballot(keep);
    return votes;
}
"""
CALLER = """\
#include "vote.cuh"
__global__ void first(unsigned* out) {
    out[0] = vote(out[threadIdx.x] & 1);
}
__global__ void second(unsigned* out) {
    out[0] = 0;
}
"""
REDUCE = """\
#include "config.h"
__global__ void total(const float* in, float* out) {
    float sum = in[threadIdx.x];
    for (int offset = LANES / 2; offset > 0; offset /= 2) sum += __shfl_down(sum, offset);
    if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;
}
"""
ROWS = """\
__global__ void rows(float* out, int count) {
    int row = blockIdx.x * warpSize + threadIdx.x % warpSize;
    out[row] = __shfl_xor(out[row], 1);
}
"""
LAUNCH = """\
#include "rows.cuh"
void launch(float* out, int count, const cudaDeviceProp& device) {
    rows<<<count / device.warpSize, device.warpSize>>>(out, count);
}
"""


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repo = Repo.create(tmp_path / "project", {"gpu/known.cu": faulty("known")})
    monkeypatch.chdir(repo.root)
    monkeypatch.delenv("PRE_COMMIT", raising=False)
    return repo


@pytest.fixture
def wavescope(capsys):
    def run(*arguments, format="github"):
        code = main(["audit", "--target=gfx942", "--fail-on=build-error", f"--format={format}", *arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def new_since(wavescope):
    """The annotated places, having checked that the gate fails just when there are some."""

    def run(ref, *arguments):
        code, out, err = wavescope(f"--diff={ref}", *arguments)
        assert code == bool(places(out)), err
        return places(out)

    return run


@pytest.mark.parametrize("comparison", ["--diff=HEAD", "--baseline=../baseline.json"])
def test_moved_reformatted_and_renamed_code_is_not_new_but_a_copy_is(repo, wavescope, comparison):
    wavescope("--output=../baseline.json", format="json")
    reformatted = faulty("known").replace("votes = __ballot(", "votes=\n\t__ballot( /* all */\n")
    repo.write({"gpu/known.cu": None, "lib/moved.cu": "// Moved here.\n\n" + clean("scale") + reformatted})
    code, out, _ = wavescope(comparison, format="json")
    (before,) = json.loads((repo.root.parent / "baseline.json").read_text())["findings"]
    (after,) = json.loads(out)["findings"]
    assert (code, after["status"], after["fingerprint"]) == (0, "baselined", before["fingerprint"])
    repo.write({"a_copy.cu": faulty("copy")})
    code, out, _ = wavescope(comparison)
    assert (code, places(out)) == (1, [("a_copy.cu", 2)])


def test_spreading_a_statement_over_lines_is_not_new_but_repeating_it_is(repo, new_since):
    call = "cudnnSetStream(cudnnHandle_t(a), cudnnStream(b));\n"
    repo.commit({"host.cu": f"#include <cudnn.h>\nvoid f() {{\n{call}}}\n"})
    spread = call.replace("(", "(\n")
    repo.write({"host.cu": f"#include <cudnn.h>\nvoid f() {{\n{spread}}}\n"})
    assert new_since("HEAD") == []
    repo.write({"host.cu": f"#include <cudnn.h>\nvoid f() {{\n{call}{call}}}\n"})
    assert new_since("HEAD") == [("host.cu", 4)]


def test_a_changed_constant_that_breaks_an_untouched_kernel_is_shown_at_the_constant(repo, new_since):
    repo.commit({"config.h": "#pragma once\n#define LANES warpSize\n", "total.cu": REDUCE})
    repo.write({"config.h": "#pragma once\n#define LANES 32\n"})
    assert new_since("HEAD") == [("config.h", 2)]


@pytest.mark.parametrize("comparison", ["--diff=HEAD", "--baseline=../baseline.json"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (REDUCE, REDUCE.replace("2) sum +=", "2)\n        sum +=")),
        (REDUCE, REDUCE.replace("2) sum +=", "2) {\n sum +=").replace("offset);", "\n offset);\n }")),
        (REDUCE.replace("2) sum +=", "2)\n        sum +="), REDUCE),
        (REDUCE, REDUCE.replace('#include "config.h"', "static constexpr int LANES = 1 << 5;  // one warp")),
        (REDUCE.replace("LANES / 2", "16"), REDUCE),
    ],
    ids=["split", "braced", "joined", "constexpr", "named"],
)
def test_tidying_a_known_fault_is_not_new(repo, wavescope, comparison, before, after):
    repo.commit({"config.h": "#define LANES 32\n", "total.cu": before})
    wavescope("--output=../baseline.json", format="json")
    repo.write({"total.cu": after})
    code, out, _ = wavescope(comparison, format="json")
    audit = json.loads(out)
    assert (code, audit["comparison"]["fixed"]) == (0, [])
    assert [each["status"] for each in audit["findings"] if each["rule"] == "warp/mixed-width"] == ["baselined"]


def test_a_step_added_while_a_known_line_is_split_is_new(repo, new_since):
    repo.commit({"config.h": "#define LANES 32\n", "total.cu": REDUCE})
    step = "\n        sum += __shfl_down(sum, offset);"
    repo.write({"total.cu": REDUCE.replace(" sum += __shfl_down(sum, offset);", f" {{{step}{step}\n    }}")})
    assert len(new_since("HEAD")) == 1


def test_a_changed_template_argument_and_a_second_launch_with_it_are_shown_at_the_launch(repo, new_since):
    launch = '#include "total.cuh"\nvoid first(float* data) {\n    total<64><<<1, 256>>>(data, data);\n}\n'
    repo.commit({"total.cuh": REDUCE.replace('#include "config.h"', "template <int LANES>"), "first.cu": launch})
    repo.commit({"first.cu": launch.replace("64", "32")})
    assert new_since("HEAD~") == [("first.cu", 3)]
    repo.write({"second.cu": launch.replace("64", "32").replace("first", "second")})
    assert new_since("HEAD") == [("second.cu", 3)]


def test_a_changed_launcher_that_breaks_an_untouched_kernel_is_shown_at_the_launch(repo, new_since):
    repo.commit({"rows.cuh": ROWS, "launch.cu": LAUNCH})
    repo.write({"launch.cu": LAUNCH.replace("count / device.warpSize", "count / 32")})
    assert new_since("HEAD") == [("launch.cu", 3)]


def test_a_new_use_of_a_known_constant_is_shown_at_the_use(repo, new_since):
    repo.commit({"config.h": "#define LANES 32\n", "total.cu": REDUCE})
    repo.write({"again.cu": REDUCE.replace("total", "again")})
    assert {path for path, _ in new_since("HEAD")} == {"again.cu"}


def test_a_new_call_of_a_known_faulty_helper_is_shown_at_the_call(repo, new_since):
    repo.commit({"vote.cuh": HELPER, "caller.cu": CALLER})
    repo.write({"caller.cu": CALLER.replace("= 0;", "= vote(out[threadIdx.x] & 2);")})
    assert new_since("HEAD") == [("caller.cu", 6)]


def test_removing_a_guard_is_new(repo, new_since):
    repo.commit({"a.cu": f"#ifndef __HIP_PLATFORM_AMD__\n{faulty('hidden')}#endif\n"})
    repo.write({"a.cu": faulty("hidden")})
    assert new_since("HEAD") == [("a.cu", 2)]


def test_what_the_other_branch_fixed_meanwhile_is_not_new(repo, new_since):
    repo.git("branch", "feature")
    repo.commit({"gpu/known.cu": clean("known")})
    repo.git("switch", "feature")
    assert new_since("main") == []


def test_a_new_folder_a_single_file_and_a_first_commit(repo, new_since, tmp_path):
    repo.write({"fresh/a.cu": faulty("fresh"), "gpu/known.cu": faulty("known") + faulty("added")})
    assert new_since("HEAD", "fresh") == [("fresh/a.cu", 2)]
    assert new_since("HEAD", "gpu/known.cu") == [("gpu/known.cu", 6)]
    Repo.create(tmp_path / "unborn").write({"a.cu": faulty("first")})
    assert new_since("HEAD", str(tmp_path / "unborn")) == [("a.cu", 2)]


def test_an_entry_that_the_base_lacks_is_compared_all_the_same(repo, new_since):
    repo.write({"added.cu": faulty("added")})
    assert new_since("HEAD", "--entry=added", "--entry=known") == [("added.cu", 2)]
    assert new_since("HEAD", "--entry=added") == [("added.cu", 2)]


def test_a_submodule_is_compared_at_its_recorded_commit(repo, new_since, tmp_path):
    library = Repo.create(tmp_path / "library", {"old.cu": faulty("old")})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root.as_uri(), "vendor")
    repo.commit({})
    Repo(repo.root / "vendor").commit({"new.cu": faulty("newer")})
    assert new_since("HEAD") == [("vendor/new.cu", 2)]


def test_the_repository_is_left_alone_and_nothing_it_configures_is_run(repo, new_since, tmp_path):
    def state():
        return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in repo.root.rglob("*") if file.is_file()}

    repo.commit({".gitattributes": "*.cu filter=mark diff=mark export-ignore\n"})
    for key in ("filter.mark.smudge", "filter.mark.clean", "diff.mark.textconv", "diff.external", "core.fsmonitor"):
        repo.git("config", key, f"touch {tmp_path / 'ran'}")
    repo.write({"gpu/known.cu": faulty("known") + faulty("added")})
    before = state()
    assert new_since("HEAD") == [("gpu/known.cu", 6)]
    assert state() == before
    assert not (tmp_path / "ran").exists()


def test_a_base_that_cannot_be_had_says_how_to_mend_it(repo, wavescope, tmp_path):
    def error(*arguments):
        code, out, err = wavescope(*arguments)
        assert (code, out) == (2, "")
        return err

    repo.commit({"gpu/known.cu": clean("known")})
    repo.git("config", "uploadpack.allowFilter", "true")
    shallow = repo.clone(tmp_path / "shallow", "--depth=1").root
    partial = repo.clone(tmp_path / "partial", "--filter=blob:none").root
    (tmp_path / "a.cu").write_text(clean("scale"))
    assert "git fetch origin" in error("--diff=mian")
    assert "cannot find the commit '--all'" in error("--diff=--all")
    assert "git fetch --unshallow" in error("--diff=HEAD~1", str(shallow))
    assert "without --filter" in error("--diff=HEAD~1", str(partial))
    assert "not in a git repository" in error("--diff=HEAD", str(tmp_path / "a.cu"))


def test_a_damaged_baseline_stops_the_run_and_leaves_the_output_as_it_was(repo, wavescope):
    repo.write({"baseline.json": '{"schema_version": 1, "findings": [', "out.json": "earlier"})
    code, _, err = wavescope("--baseline=baseline.json", "--output=out.json", format="json")
    assert (code, (repo.root / "out.json").read_text()) == (2, "earlier")
    assert "baseline.json: damaged" in err
