"""The command, and that nothing is lost on the way to the disk."""

import codecs
import errno
import os
import signal
import subprocess
from types import SimpleNamespace

import pytest

from tests.fix.proving import HEADER
from tests.fix.test_warps import OTHER
from tests.support import write_tree
from wavescope.cli import main
from wavescope.fixes import writing

SOURCE = f"// {{}}\n#include <cstdio>\n{OTHER}void f() {{{{ register int n; }}}}".replace("{ x", "{{ x").replace(
    "); }\n", "); }}\n"
)
FIXED = (
    SOURCE.replace("<cstdio>\n", f'<cstdio>\n#include "{HEADER}"\n')
    .replace("__ballot_sync", "warp32_ballot")
    .replace("register ", "")
)
SAVED_AS = {
    "crlf.cu": lambda text: text.format("é").replace("\n", "\r\n").encode(),
    "cr.cu": lambda text: text.format("é").replace("\n", "\r").encode(),
    "mixed.cu": lambda text: text.format("é\r").encode(),
    "mark.cu": lambda text: codecs.BOM_UTF8 + text.format("\N{GRINNING FACE}\xa0").encode(),
    "wide.cu": lambda text: (
        codecs.BOM_UTF16_BE + text.format("\N{GRINNING FACE}").replace("\n", "\r\n").encode("utf-16-be")
    ),
    "little.cu": lambda text: codecs.BOM_UTF16_LE + text.format("é").encode("utf-16-le"),
    "latin.cu": lambda text: text.format("déjà vu, señor").encode("latin-1"),
    "chinese.cu": lambda text: text.format("统计每个线程束中的非零元素").encode("gbk"),
    'a "b" é.cu': lambda text: text.format("").encode(),
}


def fix(folder, *flags):
    return main(["fix", str(folder), "--target", "gfx942", "--jobs", "1", "--no-cache", *flags])


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and ".git" not in each.parts)
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


@pytest.fixture
def tree(tmp_path):
    write_tree(tmp_path, {name: SOURCE.format("") for name in ("a.cu", "b.cu")})
    return tmp_path


@pytest.mark.parametrize("way", ["write", "git apply", "git apply in a subfolder"])
def test_only_the_edited_bytes_change(tmp_path, capfdbinary, way):
    folder = tmp_path / "sub folder"
    write_tree(folder, {name: save(SOURCE) for name, save in SAVED_AS.items()})
    (folder / "crlf.cu").chmod(0o755)
    if way == "write":
        (folder / "cr.cu").chmod(0o440)
        assert fix(folder, "--write") == 0
        assert (folder / "cr.cu").stat().st_mode & 0o777 == 0o440
    else:
        subprocess.run(["git", "init", "-q", tmp_path if "subfolder" in way else folder], check=True)
        before = contents(folder)
        assert fix(folder) == 0 and contents(folder) == before
        subprocess.run(["git", "-C", folder, "apply"], input=capfdbinary.readouterr().out, check=True)
    after = contents(folder)
    assert after.pop(HEADER)
    assert after == {name: save(FIXED) for name, save in SAVED_AS.items()}
    assert (folder / "crlf.cu").stat().st_mode & 0o777 == 0o755


def test_it_says_what_it_mended_what_is_left_and_the_effort(tree, capsys):
    write_tree(tree, {"c.cu": "__global__ void k(int* p) { *p = __isShared(p); }"})
    assert fix(tree, "--write", "--select", "warp") == 0
    out, err = capsys.readouterr()
    assert out == ""
    assert f"Mended 4 findings, in 2 files and the new {HEADER}." in err
    assert "arch/register-keyword: its rule is not selected\n    a.cu:5, b.cu:5" in err
    assert "`__isShared` has no plain equivalent\n    c.cu:1" in err
    before, after = map(float, err.splitlines()[-1].split()[1:])
    assert before > after > 0


def test_an_unknown_rule_is_refused(tree, capsys):
    assert fix(tree, "--select", "warps") == 2
    assert "the nearest is 'warp'" in capsys.readouterr().err


def test_the_configuration_is_honoured(tree):
    write_tree(tree, {"wavescope.toml": 'exclude = ["b.cu"]\nignore = ["arch/register-keyword"]\n'})
    assert fix(tree, "--write") == 0
    assert (tree / "b.cu").read_text() == SOURCE.format("")
    assert "register" in (tree / "a.cu").read_text() and "warp32_ballot" in (tree / "a.cu").read_text()


def fail_on_call(monkeypatch, name, number, failure):
    real, calls = getattr(os, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            failure()
        return real(*arguments)

    monkeypatch.setattr(writing, "os", SimpleNamespace(**vars(os) | {name: failing}))


def full_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("step", "number", "failure", "code"),
    [
        ("fsync", 4, full_disk, 2),
        ("replace", 3, full_disk, 2),
        ("fsync", 2, lambda: signal.raise_signal(signal.SIGINT), 130),
        ("replace", 2, interrupt, 130),
    ],
)
def test_all_files_are_written_or_none(tree, monkeypatch, step, number, failure, code):
    before = contents(tree)
    fail_on_call(monkeypatch, step, number, failure)
    assert fix(tree, "--write") == code
    assert contents(tree) == before


def test_ctrl_c_among_the_renames_lets_them_finish(tree, monkeypatch):
    fail_on_call(monkeypatch, "replace", 2, lambda: signal.raise_signal(signal.SIGINT))
    assert fix(tree, "--write") == 130
    after = contents(tree)
    assert after.pop(HEADER) and after == dict.fromkeys(["a.cu", "b.cu"], FIXED.format("").encode())


def test_a_file_that_changed_since_it_was_read_is_refused(tree, monkeypatch, capsys):
    before = contents(tree)
    fail_on_call(monkeypatch, "fsync", 1, lambda: (tree / "b.cu").write_text("// mine"))
    assert fix(tree, "--write") == 2
    assert "b.cu has changed since it was read" in capsys.readouterr().err
    assert contents(tree) == before | {"b.cu": b"// mine"}


def test_links_out_of_the_tree_and_vendored_libraries_are_never_edited(tmp_path):
    library = {"cub/cub.cuh": OTHER, "cub/util_macro.cuh": "", "cub/warp.cuh": OTHER}
    kernel = '#include "link.cuh"\n#include "linked/b.cuh"\n#include "../outside/c.cuh"\n#include "cub/warp.cuh"\n'
    write_tree(tmp_path / "outside", {name: OTHER.replace("other", name[0]) for name in ("a.cuh", "b.cuh", "c.cuh")})
    write_tree(tmp_path / "tree", library | {"k.cu": kernel + OTHER.replace("other", "k")})
    (tmp_path / "tree/link.cuh").symlink_to("../outside/a.cuh")
    (tmp_path / "tree/linked").symlink_to("../outside")
    (tmp_path / "tree" / HEADER).symlink_to("../outside/new.h")
    before = contents(tmp_path)
    assert fix(tmp_path / "tree", "--write") == 0
    assert {name for name, data in contents(tmp_path).items() if data != before.get(name)} == {
        "tree/k.cu",
        "tree/gpu_portability2.h",
    }


def test_files_that_are_fixed_one_by_one_share_the_header(tree):
    write_tree(tree, {"b.cu": OTHER.replace("__ballot_sync", "__any_sync")})
    assert fix(tree / "a.cu", "--write") == 0 and fix(tree / "b.cu", "--write") == 0
    header = (tree / HEADER).read_text()
    assert sorted(contents(tree)) == ["a.cu", "b.cu", HEADER]
    assert header.count("unsigned warp32_ballot(") == header.count("int warp32_any(") == 1
