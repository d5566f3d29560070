"""Says what was audited: which folder of which repository, at which commit."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from wavescope.discover.tree import printable
from wavescope.model import Scope
from wavescope.pipeline.git import Repository
from wavescope.settings import Settings

_SCP_LIKE = re.compile(r"(?:[^/]*@)?([\w.-]{2,}):(?!//)/?(.+)")  # git@host:team/project.git
_PLAIN_ADDRESS = re.compile(r"[a-z0-9.-]+(:\d+)?(/[\w.~%+-]+)+")
_COMMON_FOLDERS = {"csrc", "src", "source", "cuda", "gpu", "kernels", "include", "lib", "ops", "cpp"}


def describe_scope(root: Path, settings: Settings, file: str = "") -> Scope:
    """`root` is the audited folder or file. Outside a repository, or without git, what is not known stays empty."""
    root = root.resolve()
    folder = root if root.is_dir() else root.parent
    scope = Scope(
        name=_name(root),
        file=printable(file),
        entries=list(settings.entries),
        excludes=list(settings.excludes),
        defines=list(settings.defines),
    )
    if repository := Repository.around(folder):
        scope.subfolder = "/".join(folder.relative_to(repository.root).parts)
        scope.commit = repository.ask("rev-parse", "--verify", "--quiet", "HEAD")
        scope.web_url = web_url(repository.ask("config", "--local", "--get", "remote.origin.url"))
    return scope


def _name(root: Path) -> str:
    """A folder such as `csrc` is named with the project that holds it."""
    parts = [root.name]
    while root.name in _COMMON_FOLDERS and root.parent.name and root.parent != Path.home():
        root = root.parent
        parts.insert(0, root.name)
    return printable("/".join(parts))


def web_url(remote: str) -> str:
    """The page of a remote, without credentials; empty for a local path or anything unusual."""
    if scp := _SCP_LIKE.fullmatch(remote):
        remote = f"ssh://{scp[1]}/{scp[2]}"
    try:
        parts = urlsplit(remote)
        is_web = parts.scheme in ("http", "https")
        port = f":{parts.port}" if is_web and parts.port else ""
    except ValueError:
        return ""
    address = f"{parts.hostname or ''}{port}{parts.path.rstrip('/').removesuffix('.git')}"
    if not (is_web or parts.scheme in ("ssh", "git")) or not _PLAIN_ADDRESS.fullmatch(address):
        return ""
    return f"{parts.scheme if is_web else 'https'}://{address}"
