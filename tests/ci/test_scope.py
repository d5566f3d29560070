import pytest

from ci.repositories import Repo
from wavescope.model import Scope
from wavescope.pipeline.scope import describe_scope, web_url
from wavescope.settings import Settings


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("https://git.test/team/gpu.git", "https://git.test/team/gpu"),
        ("https://name:s3cr@t@git.test:8443/team/gpu/?token=s3cret#x", "https://git.test:8443/team/gpu"),
        ("git@git.test:team/sub/gpu.git", "https://git.test/team/sub/gpu"),
        ("ssh://git@git.test:2222/team/gpu.git", "https://git.test/team/gpu"),
        ("https://name:12/cret@git.test/team/gpu", ""),
        ("https://name:se/cret@git.test/team/gpu", ""),
        ("/srv/gpu.git", ""),
        ("C:/work/gpu", ""),
        ("file:///srv/gpu.git", ""),
        ("javascript://git.test/x", ""),
        ("", ""),
    ],
)
def test_a_remote_becomes_a_page_without_credentials(remote, page):
    assert web_url(remote) == page


def test_the_scope_names_commit_page_and_subfolder(tmp_path, monkeypatch):
    repo = Repo.create(tmp_path, {"lib/gpu/a.cu": ""})
    repo.git("remote", "add", "origin", "https://token@git.test/team/gpu.git")
    scope = describe_scope(tmp_path / "lib" / "gpu" / "a.cu", Settings(defines=("X",)))
    commit = repo.git("rev-parse", "HEAD")
    page = "https://git.test/team/gpu"
    assert scope == Scope(name="a.cu", commit=commit, web_url=page, subfolder="lib/gpu", defines=["X"])
    monkeypatch.setenv("PATH", "")
    assert describe_scope(tmp_path / "lib", Settings()) == Scope(name=f"{tmp_path.name}/lib", subfolder="lib")
