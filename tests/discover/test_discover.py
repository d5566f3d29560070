import os

import msgspec
import pytest

from support import write_tree
from wavescope import WavescopeError, limits
from wavescope.discover import discover


@pytest.fixture
def tree_of(tmp_path):
    def build(files, path=".", excludes=(), include_dirs=()):
        write_tree(tmp_path, files if isinstance(files, dict) else dict.fromkeys(files, ""))
        return discover(tmp_path / path, excludes, include_dirs)

    return build


def reasons(tree):
    return {note.path: note.reason for note in tree.skipped}


def test_sorts_files_by_kind_in_any_letter_case(tree_of):
    sources = ["A.CU", "b.hip", "c/d.cuh", "c/e.inl", "f.Cpp"]
    scripts = ["CMakeLists.txt", "Makefile.hip", "c/rules.mk", "cmake/gpu.cmake", "setup.py"]
    tree = tree_of([*sources, *scripts, "k.ptx", "notes.txt", "cu", "._A.CU", ".git/x.cu"])
    assert (tree.sources, tree.build_files, tree.ptx_files, tree.skipped) == (sources, scripts, ["k.ptx"], [])


def test_gitignore_files_nest_and_negate(tree_of):
    ignores = {".gitignore": "/build\n*.hip\n[z-a]\n!\n", "src/.gitignore": "!keep.hip\ngen/\n"}
    files = ["build/a.cu", "src/build/a.cu", "src/a.hip", "src/keep.hip", "src/gen/a.cu", "gen/a.cu"]
    assert tree_of(dict.fromkeys(files, "") | ignores).sources == ["gen/a.cu", "src/build/a.cu", "src/keep.hip"]


def test_the_repository_s_gitignore_holds_in_a_subfolder(tree_of):
    files = {".git/HEAD": "", ".gitignore": "src/gen\nout/\n", "src/a.cu": "", "src/gen/b.cu": "", "out/c.cu": ""}
    assert tree_of(files, "src").sources == ["a.cu"]
    assert tree_of(files, "out").sources == ["c.cu"]


@pytest.mark.parametrize("pattern", ["tests", "tests/", "./tests", "tests/**", "**/t_*.cu", "t_*"])
def test_excludes(tree_of, pattern):
    assert tree_of(["a.cu", "tests/deep/t_a.cu"], excludes=[pattern]).sources == ["a.cu"]


def test_a_pattern_that_could_match_for_ever_is_refused(tree_of):
    pattern = "*a" * 30 + "b"
    assert len(tree_of({".gitignore": pattern, "a" * 100 + ".cu": ""}).sources) == 1
    with pytest.raises(WavescopeError, match="cannot exclude"):
        tree_of([], excludes=[pattern])


def test_generated_folders_are_named_and_passed_over(tree_of):
    tree = tree_of(["a.cu", "env/pyvenv.cfg", "env/b.cu", "out/CMakeCache.txt", "out/c.cu"])
    assert tree.sources == ["a.cu"]
    assert reasons(tree) == {"env": "a Python environment", "out": "a CMake build folder"}


def test_links(tmp_path, tree_of):
    write_tree(tmp_path, dict.fromkeys(["outside.cu", "root/a.cu", "root/blob"], ""))
    links = {
        "out.cu": "../outside.cu",
        "up": "..",
        "loop": ".",
        "self.cu": "self.cu",
        "twin.cu": "a.cu",
        "b.cu": "blob",
    }
    for name, target in links.items():
        (tmp_path / "root" / name).symlink_to(target)
    tree = tree_of([], "root")
    assert tree.sources == ["a.cu", "b.cu"]
    assert reasons(tree).keys() == links.keys() - {"b.cu"}
    assert "out of the audited folder" in reasons(tree)["out.cu"]


def test_a_file_over_the_limit_is_named(tree_of, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1 << 20)
    tree = tree_of({"a.cu": "", "big.h": bytes(2 << 20)})
    assert (tree.sources, reasons(tree)) == (["a.cu"], {"big.h": "larger than the limit of 1 MiB"})


def test_a_file_that_became_a_fifo_does_not_block(tmp_path, tree_of):
    tree = tree_of(["a.cu"])
    (tmp_path / "a.cu").unlink()
    os.mkfifo(tmp_path / "a.cu")
    with pytest.raises(WavescopeError, match="not a regular file"):
        tree.read("a.cu")


def test_names_that_are_not_text_can_be_read_and_encoded(tree_of):
    tree = tree_of({os.fsdecode(b"\xff.cu"): "odd", "\\xff.cu": "lookalike", "é\n.cu": "plain"})
    assert sorted(map(tree.read, tree.sources)) == [b"lookalike", b"odd", b"plain"]
    assert msgspec.json.decode(msgspec.json.encode(tree.sources)) == tree.sources


def test_a_missing_path_is_a_clear_error(tree_of):
    with pytest.raises(WavescopeError, match="nowhere: No such file"):
        tree_of([], "nowhere")


def test_one_file_brings_its_headers(tree_of):
    files = {
        "src/a.cu": '#include "sub/b.h"\n#include <vector>\n#include <lib.h>\n#include "../notes.txt"'.encode("utf-16"),
        "src/sub/b.h": '#include "c.h"\n# include "../../common.h"',
        "src/sub/c.h": '#include "b.h"',
        **dict.fromkeys(["common.h", "include/lib.h", "src/other.cu", "notes.txt"], ""),
    }
    tree = tree_of(files, "src/a.cu", include_dirs=["../include"])
    assert tree.root.name == "src"
    assert tree.sources == ["../common.h", "../include/lib.h", "a.cu", "sub/b.h", "sub/c.h"]


CUTLASS = ["include/cutlass/cutlass.h", "tools/util/include/cutlass/util/host_tensor.h", "examples/gemm.cu"]


def test_a_vendored_checkout_counts_as_its_library(tree_of):
    tree = tree_of(["a.cu", "deps/gemm/CMakeLists.txt", *(f"deps/gemm/{path}" for path in CUTLASS)])
    assert (tree.sources, tree.build_files) == (["a.cu"], [])
    assert [(each.path, each.library, each.files) for each in tree.vendored] == [("deps/gemm", "CUTLASS", 3)]


def test_copied_headers_leave_their_neighbours_audited(tree_of):
    cub = ["lib/include/cub/cub.cuh", "lib/include/cub/util_macro.cuh"]
    tree = tree_of([*cub, "lib/include/mine.cuh", "lib/a.cu", "mycub/cub.cuh"])
    assert tree.sources == ["lib/a.cu", "lib/include/mine.cuh", "mycub/cub.cuh"]


@pytest.mark.parametrize("prefix", ["", "package/source/"])
def test_the_library_itself_is_audited(tree_of, prefix):
    tree = tree_of([prefix + path for path in CUTLASS])
    assert (len(tree.sources), tree.vendored) == (3, [])
