"""What belongs to a git work tree, and what is named because it was not read."""

import subprocess

import pytest

from support import write_tree
from wavescope.discover import discover

KERNEL = "__global__ void k(int* x) {}\n"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


def repository(folder, files):
    write_tree(folder, files)
    git(folder, "init")
    git(folder, "add", "--force", *files)
    git(folder, "commit", "-m", "Start")


def reasons(tree):
    return {note.path: note.reason for note in tree.skipped}


def test_a_tracked_file_is_audited_though_ignored(tmp_path):
    repository(tmp_path, {".gitignore": "gen/\n*.hip\nout\n", "src/gen/deep/a.cu": "", "src/b.hip": ""})
    write_tree(tmp_path, {"src/gen/c.cu": "", "src/d.hip": "", "out/e.cu": "", "src/out/f.txt": ""})
    assert discover(tmp_path / "src").sources == ["b.hip", "gen/deep/a.cu"]
    assert reasons(discover(tmp_path)).keys() == {"src/gen/c.cu", "src/d.hip", "out"}
    assert discover(tmp_path, ["gen"]).sources == ["src/b.hip"]


def test_nested_clones_and_worktrees_are_not_the_tree_s_but_submodules_are(tmp_path):
    repository(tmp_path / "module", {"m.cu": "", "kept.hip": "", ".gitignore": "*.hip"})
    repository(tmp_path, {"a.cu": "", ".gitmodules": '[submodule "m"]\n\tpath = module\n'})
    git(tmp_path, "worktree", "add", "work/other")
    repository(tmp_path / "clone", {"c.cu": ""})
    tree = discover(tmp_path)
    assert tree.sources == ["a.cu", "module/kept.hip", "module/m.cu"]
    assert reasons(tree) == dict.fromkeys(["clone", "work/other"], "another git repository or worktree")
    assert discover(tmp_path / "work/other").sources == ["a.cu"]


def test_a_folder_of_clones_is_audited(tmp_path):
    for name in "ab":
        repository(tmp_path / name, {"k.cu": ""})
    assert discover(tmp_path).sources == ["a/k.cu", "b/k.cu"]


@pytest.mark.parametrize(("audited", "named"), [(".", "src/ext"), ("src", "ext")])
def test_an_empty_submodule_is_named(tmp_path, audited, named):
    repository(tmp_path, {"src/a.cu": "", ".gitmodules": '[submodule "e"]\r\n\tpath = src/ext\r\n'})
    (tmp_path / "src/ext").mkdir()
    assert reasons(discover(tmp_path / audited)) == {named: "a submodule that is not checked out"}


def test_gpu_code_in_other_files_is_named(tmp_path):
    holding = {"k.cuda": KERNEL, "k.cu.txt": KERNEL, "jit.ipynb": KERNEL, "t.py.j2": "@triton.jit\n"}
    write_tree(tmp_path, holding | {"a.cu": "", "README.md": KERNEL, "read.py": "@triton.jit\n"})
    assert reasons(discover(tmp_path)).keys() == holding.keys()
