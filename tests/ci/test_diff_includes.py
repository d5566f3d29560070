"""`--diff` where the audit reads files that the walk does not list."""

import pytest

from ci.readers import places
from ci.repositories import Repo
from ci.sources import clean, faulty
from wavescope.cli import main


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repo = Repo.create(tmp_path / "project")
    monkeypatch.chdir(repo.root)
    monkeypatch.delenv("PRE_COMMIT", raising=False)
    return repo


@pytest.fixture
def new_in(capsys):
    def run(path):
        code = main(["audit", path, "--target=gfx942", "--fail-on=wrong-result", "--format=github", "--diff=HEAD"])
        out, err = capsys.readouterr()
        found = places(out)
        assert code == bool(found), err
        return len(found)

    return run


@pytest.mark.parametrize("audited", [".", "src", "src/a.cu"])
@pytest.mark.parametrize("header", ["src/gen/k.cuh", "gen/k.cuh", "src/k [1].gen"])
def test_an_ignored_header_is_new_only_when_it_is_newly_included(repo, new_in, audited, header):
    repo.commit({".gitignore": "gen/\n*.gen\n", "src/a.cu": clean("a"), header: faulty("made")})
    repo.write({"src/a.cu": f'#include "../{header}"\n' + clean("a")})
    assert new_in(audited) == 1
    repo.commit({})
    assert new_in(audited) == 0


def test_a_header_that_a_submodule_ignores(repo, new_in, tmp_path):
    library = Repo.create(tmp_path / "library", {".gitignore": "k.cuh\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    repo.commit({"a.cu": '#include "lib/k.cuh"\n', "lib/k.cuh": faulty("made")})
    assert new_in(".") == 0


@pytest.mark.parametrize("name", ["k.cuh", "k.cu", "k.def", "k.csv"])
def test_a_file_outside_the_audited_folder(repo, new_in, name):
    repo.commit({"src/a.cu": f'#include "../common/{name}"\n', f"common/{name}": faulty("known")})
    assert new_in("src") == 0
    repo.write({f"common/{name}": faulty("known") + faulty("added").replace("votes", "ayes")})
    assert new_in("src") == 1


def test_an_untracked_header_outside_is_new_but_not_to_pre_commit(repo, new_in, monkeypatch):
    repo.commit({"src/a.cu": '#include "../common/k.cuh"\n' + clean("a")})
    repo.write({"common/k.cuh": faulty("draft")})
    assert new_in("src") == 1
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert new_in("src") == 0


def test_a_build_file_above_the_audited_folder(repo, new_in):
    source = f"#ifndef FAST\n#define FAST 0\n#endif\n#if FAST\n{faulty('fast')}#endif\n"
    script = "add_library(a src/a.cu)\nadd_library(b other/a.cu)\ntarget_compile_definitions({} PRIVATE FAST=1)\n"
    repo.commit({"src/a.cu": source, "other/a.cu": "", "CMakeLists.txt": script.format("b")})
    assert new_in("src") == 0
    repo.write({"CMakeLists.txt": script.format("a")})
    assert new_in("src") == 1
    repo.commit({})
    assert new_in("src") == 0
