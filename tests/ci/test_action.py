"""Runs the steps of the real action.yml on pull requests in scratch repositories."""

import json
import shutil
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from ci.readers import annotations, places, sarif_run
from ci.repositories import Repo
from ci.runner import run_action
from ci.sources import clean, faulty
from ci.tools import missing
from wavescope import WavescopeError
from wavescope.cli.event import base_of_event

KNOWN = {"gpu/known.cu": faulty("known"), "gpu/scale.cu": clean("scale")}
GATED = {"targets": "mi300x", "fail-on": "build-error"}


@pytest.fixture(scope="module")
def runner_temp(tmp_path_factory):
    """A runner on which the install step has run, in a workspace whose Python files must not be imported."""
    temp, workspace = tmp_path_factory.mktemp("runner"), tmp_path_factory.mktemp("workspace")
    (workspace / "pip.py").write_text("raise SystemExit('imported from the workspace')")
    job = run_action(workspace, temp, step_ids=["install"])
    if "No matching distribution" in job.log:
        missing("pip cannot reach a package index")
    assert job.exit_code == 0, job.log
    assert (temp / "wavescope-packages" / "wavescope" / "_data" / "rules").is_dir()
    yield temp
    shutil.rmtree(temp)


class PullRequest:
    """A branch, and GitHub's merge of it into a main that has since gained another person's fault."""

    def __init__(self, folder, runner_temp, change):
        self.runner_temp = runner_temp
        self.workspace = folder / "workspace"
        self.origin = Repo.create(folder / "origin", KNOWN | {"wavescope.py": "raise SystemExit('imported')"})
        stale_base = self.origin.git("rev-parse", "HEAD")
        self.origin.git("switch", "--create", "feature")
        head = self.origin.commit(change)
        self.origin.git("switch", "main")
        self.origin.commit({"gpu/theirs.cu": faulty("theirs")})
        self.origin.git("switch", "--create", "merge")
        self.origin.git("merge", "--no-ff", "--no-edit", "feature")
        self.sha = self.origin.git("rev-parse", "HEAD")
        self.payload = {"pull_request": {"base": {"sha": stale_base}, "head": {"sha": head}}}

    def check_out(self, *options, into=""):
        return self.origin.clone(self.workspace / into, *options)

    def run(self, inputs=GATED, event="pull_request"):
        details = {"event": event, "payload": self.payload, "sha": self.sha, "inputs": inputs}
        return run_action(self.workspace, self.runner_temp, step_ids=["audit"], **details)


@pytest.fixture
def faulty_request(tmp_path, runner_temp):
    return PullRequest(tmp_path, runner_temp, {"gpu/scale.cu": clean("scale") + faulty("added")})


def counts(job):
    return {name: value for name, value in job.outputs.items() if not name.endswith("-file")}


def test_a_clean_change_passes_in_silence(tmp_path, runner_temp):
    request = PullRequest(tmp_path, runner_temp, {"gpu/known.cu": clean("added") + faulty("known")})
    request.check_out("--depth=2").write({"gpu/generated.cu": faulty("generated")})
    job = request.run()
    assert (job.exit_code, annotations(job.log)) == (0, [])
    assert counts(job) == {
        "findings": "0",
        "wrong-results": "0",
        "known": "3",
        "fixed": "0",
        "kernels": "5",
        "gate": "passed",
    }
    assert job.summary.startswith("## wavescope: no new findings")
    assert "5 kernels (+1)" in job.summary
    assert "| 2 of 5 (+1) |" in job.summary
    assert list(job.used) == ["actions/setup-python"]


def test_a_faulty_change_fails_and_still_gets_its_reports(faulty_request):
    checkout = faulty_request.check_out("--depth=2")
    job = faulty_request.run(GATED | {"upload-html": "true", "upload-sarif": "true"})
    assert job.exit_code == 1
    assert places(job.log) == [("gpu/scale.cu", 5)]
    assert annotations(job.log)[0]["level"] == "error"
    assert counts(job) == {
        "findings": "1",
        "wrong-results": "1",
        "known": "2",
        "fixed": "0",
        "kernels": "4",
        "gate": "failed",
    }
    assert "`gpu/scale.cu:5`" in job.summary
    assert "Gate failed: 1 new finding of impact build-error or worse." in job.summary
    (change,) = json.loads(Path(job.outputs["json-file"]).read_text())["comparison"]["effort"].values()
    assert change["lines_after"] > change["lines_before"]
    assert job.summary.startswith(Path(job.outputs["markdown-file"]).read_text())
    assert "<html" in Path(job.used["actions/upload-artifact"]["path"]).read_text()
    sarif = Path(job.used["github/codeql-action/upload-sarif"]["sarif_file"])
    assert len(sarif_run(sarif.read_text())["results"]) == 3
    assert checkout.git("status", "--porcelain", "--ignored") == ""


def test_a_subfolder_of_a_checkout_in_a_subfolder_is_annotated_from_the_repository_root(faulty_request):
    faulty_request.check_out("--depth=2", into="code")
    (faulty_request.workspace / "team.toml").write_text("targets = ['gfx942']")
    job = faulty_request.run({"path": "code/gpu", "config": "team.toml"})
    assert (job.exit_code, job.outputs["gate"]) == (0, "passed")
    assert places(job.log) == [("gpu/scale.cu", 5)]
    assert "`gpu/scale.cu:5`" in job.summary
    assert "gfx950" not in job.summary


def test_a_depth_1_clone_is_told_how_to_deepen(faulty_request):
    faulty_request.check_out("--depth=1")
    job = faulty_request.run(GATED | {"upload-html": "true"})
    (error,) = annotations(job.log)
    assert job.exit_code == 2
    assert "fetch-depth: 2" in error["message"]
    assert "fetch-depth: 2" in job.summary
    assert set(job.outputs.values()) == {""}
    assert "actions/upload-artifact" not in job.used


def test_a_checkout_of_the_branch_needs_a_base(faulty_request):
    faulty_request.check_out("--branch=feature")
    job = faulty_request.run()
    assert job.exit_code == 2
    assert "not the pull request's merge commit" in job.summary
    assert places(faulty_request.run(GATED | {"diff": "origin/main"}).log) == [("gpu/scale.cu", 5)]


def test_pull_request_target_is_told_that_it_has_the_base_branch(faulty_request):
    faulty_request.sha = faulty_request.check_out("--depth=2", "--branch=main").git("rev-parse", "HEAD")
    job = faulty_request.run(event="pull_request_target")
    assert job.exit_code == 2
    assert "checks out the base branch" in job.summary
    assert "remove `ref:`" not in job.summary


def test_a_push_reports_everything_and_its_audit_serves_as_a_baseline(faulty_request):
    checkout = faulty_request.check_out("--depth=1")
    push = faulty_request.run(event="push")
    assert (push.exit_code, push.outputs["findings"]) == (1, "3")
    checkout.write({"gpu/later.cu": faulty("later")})
    job = faulty_request.run(GATED | {"baseline": push.outputs["json-file"]})
    assert (job.exit_code, places(job.log)) == (1, [("gpu/later.cu", 2)])


def test_a_newly_unknown_kernel_or_an_unreadable_source_fails_the_gate(tmp_path, runner_temp):
    request = PullRequest(tmp_path, runner_temp, {"gpu/added.cu": clean("added").replace("2.0f", "mystery()")})
    checkout = request.check_out("--depth=2")
    job = request.run(GATED | {"fail-on-unknown": "true"})
    assert (job.exit_code, job.outputs["gate"], places(job.log)) == (1, "failed", [("gpu/added.cu", 2)])
    assert "and 1 newly unknown kernel." in job.summary
    (checkout.root / "gpu/lost.cu").symlink_to("nowhere.cu")
    job = request.run(GATED | {"upload-html": "true"})
    assert (job.exit_code, job.outputs["gate"], annotations(job.log)[0]["level"]) == (2, "failed", "error")
    assert "gpu/lost.cu" in job.summary
    assert "actions/upload-artifact" in job.used


def test_a_merge_queue_is_compared_with_its_base(faulty_request):
    faulty_request.check_out("--depth=2")
    faulty_request.payload = {"merge_group": {"base_sha": faulty_request.origin.git("rev-parse", "main")}}
    assert places(faulty_request.run(event="merge_group").log) == [("gpu/scale.cu", 5)]


def test_a_merge_queue_that_rebases_several_commits_needs_no_deeper_checkout(faulty_request):
    origin = faulty_request.origin
    origin.git("switch", "--create", "queue", "main")
    for number, source in enumerate([faulty, clean, clean]):
        origin.commit({f"gpu/added{number}.cu": source(f"added{number}")})
    checkout = faulty_request.check_out("--depth=2")
    faulty_request.payload = {"merge_group": {"base_sha": origin.git("rev-parse", "main")}}
    checkout.git("remote", "rename", "origin", "elsewhere")
    job = faulty_request.run(event="merge_group")
    assert (job.exit_code, "fetch-depth: 0" in job.summary) == (2, True)
    checkout.git("remote", "rename", "elsewhere", "origin")
    job = faulty_request.run(event="merge_group")
    assert (job.exit_code, places(job.log)) == (1, [("gpu/added0.cu", 2)])
    assert "warning" not in job.log


@pytest.mark.parametrize("is_github", [True, False])
def test_the_token_goes_to_githubs_server_alone_and_into_no_message(faulty_request, monkeypatch, is_github):
    received = []

    class Refusal(BaseHTTPRequestHandler):
        def do_GET(self):
            received.append(self.headers.get_all("Authorization"))
            self.send_error(404)

    checkout = faulty_request.check_out("--depth=1")
    event = faulty_request.workspace.with_name("event.json")
    event.write_text(json.dumps({"merge_group": {"base_sha": "1" * 40}}))
    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        checkout.git("remote", "set-url", "origin", f"{address}/team/project")
        variables = {"GITHUB_EVENT_NAME": "merge_group", "GITHUB_EVENT_PATH": str(event), "no_proxy": "127.0.0.1"}
        variables |= {"WAVESCOPE_FETCH_TOKEN": "t0ken", "GITHUB_SERVER_URL": address + "/other" * (not is_github)}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(WavescopeError, match="could not be fetched") as error:
            base_of_event(checkout.root)
    secret = b64encode(b"x-access-token:t0ken").decode()
    assert received == [[f"Basic {secret}"] if is_github else None]
    assert secret not in str(error.value) + (checkout.root / ".git/config").read_text()
