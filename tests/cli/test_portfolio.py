import json
import multiprocessing
import os
import shutil
import signal
from pathlib import Path
from urllib.parse import unquote

import pytest

from wavescope import pipeline

pytestmark = pytest.mark.usefixtures("workspace")


def compared(wavescope, *arguments):
    code, out, err = wavescope("portfolio", "--format", "json", *arguments)
    assert code == 0, err
    return json.loads(out)


def test_the_figures_are_those_of_each_audit_and_add_up(wavescope):
    shutil.copytree("faulty", "twin")
    portfolio = compared(wavescope, "faulty", "clean", "twin", "--target", "mi300x")
    audit = json.loads(wavescope("audit", "faulty", "--target", "mi300x", "--format", "json").out)
    faulty, clean, _ = (repository["targets"]["gfx942"] for repository in portfolio["repositories"])
    total = portfolio["totals"]["gfx942"]
    assert faulty["effort"] == audit["effort"]["gfx942"]["total"]
    assert faulty["findings"]["wrong-result"] > 0 == clean["findings"]["wrong-result"]
    assert total["effort"]["lines"] == pytest.approx(2 * faulty["effort"]["lines"] + clean["effort"]["lines"])
    assert sum(total["tiers"].values()) == 3
    assert portfolio["rules"][0]["repositories"] == ["faulty", "twin"]


def test_the_output_does_not_depend_on_the_job_count(wavescope):
    arguments = "portfolio", "faulty", "clean", "--format", "json", "--jobs"
    assert wavescope(*arguments, 1) == wavescope(*arguments, 3)


def test_failing_repositories_are_named_and_stop_nothing(wavescope, workspace):
    shutil.copytree("clean", "misconfigured")
    Path("misconfigured/wavescope.toml").write_text("colour = 1")
    code, out, err = wavescope("portfolio", "missing", "misconfigured", "faulty")
    assert code == 0
    assert "1 repository, 1 kernel" in out
    assert "  missing: " in out.partition("Not audited")[2]
    assert "colour" in out
    assert err.count("warning") == 2
    assert str(workspace) not in out


def test_it_is_an_error_if_every_repository_fails(wavescope):
    assert wavescope("portfolio", "missing").code == 2


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="the stand-in reaches only a forked process")
def test_a_killed_process_costs_one_repository(wavescope, monkeypatch):
    real_audit = pipeline.run_audit

    def die_on_faulty(path, settings):
        if path.name == "faulty":
            os.kill(os.getpid(), signal.SIGKILL)
        return real_audit(path, settings)

    monkeypatch.setattr(pipeline, "run_audit", die_on_faulty)
    faulty, clean = compared(wavescope, "faulty", "clean", "--jobs", 1)["repositories"]
    assert "was killed" in faulty["error"]
    assert (clean["error"], clean["kernels"]) == ("", 1)


def test_each_repository_keeps_its_excludes_but_shares_targets_and_rates(wavescope):
    shutil.copy("clean/kernel.cu", "faulty/fine.cu")
    own = 'targets = ["gfx90a"]\nexclude = ["kernel.cu"]\n[rates]\nslow-lines-per-day = 1\n'
    Path("faulty/wavescope.toml").write_text(own)
    portfolio = compared(wavescope, "faulty", "--reports", "each")
    assert list(portfolio["repositories"][0]["targets"]) == portfolio["targets"] == ["gfx942", "gfx950", "gfx1250"]
    assert portfolio["repositories"][0]["kernels"] == 1
    assert json.loads(Path("each/faulty.json").read_text(encoding="utf-8"))["rates"] == portfolio["rates"]


def test_names_and_report_files_stay_apart(wavescope):
    paths = ["a/src", "b/src", "a-src", "<b> #1", "./a/src"]
    for path in paths[:4]:
        shutil.copytree("clean", path)
    repositories = compared(wavescope, *paths, "--reports", "my reports")["repositories"]
    assert [repository["name"] for repository in repositories] == paths[:4]
    files = {unquote(repository[kind]) for repository in repositories for kind in ("report", "audit")}
    assert len(files) == 8
    assert files == {str(file) for file in Path("my reports").iterdir()}


def test_the_html_comparison_links_to_each_report(wavescope):
    Path("out").mkdir()
    code, out, _ = wavescope("portfolio", "faulty", "clean", "--html", "out/all.html")
    assert code == 0
    assert 'href="./all-reports/faulty.html' in Path("out/all.html").read_text(encoding="utf-8")
    assert "count_kept" in Path("out/all-reports/faulty.html").read_text(encoding="utf-8")
    assert "out/all-reports/faulty.html" in out
