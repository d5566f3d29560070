"""Web addresses. A saved audit can hold any text, so each is checked here before it becomes a link."""

from urllib.parse import quote, urlsplit, urlunsplit

from msgspec import Struct

from wavescope.model import Scope


class SourceLinks(Struct, frozen=True):
    """The address of a line is `files` + its path + `line_anchor` + its number."""

    files: str
    line_anchor: str


def public_url(text: str) -> str:
    """An HTTP address without its credentials and query; empty for anything else."""
    try:
        parts = urlsplit(text)
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in text:
        return ""
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", parts.fragment))


def repository_url(scope: Scope) -> str:
    return public_url(scope.web_url).partition("#")[0].rstrip("/").removesuffix(".git")


def project_name(scope: Scope) -> str:
    """A folder's own name, such as `csrc`, may not say whose it is."""
    repository = urlsplit(repository_url(scope)).path.rpartition("/")[2]
    folder = scope.subfolder.rpartition("/")[2]
    return f"{repository}/{scope.subfolder}" if repository and folder and scope.name == folder else scope.name


def source_links(scope: Scope) -> SourceLinks | None:
    home = repository_url(scope)
    if not home or not scope.commit:
        return None
    route, line_anchor = _forge_style(urlsplit(home).netloc.lower())
    folder = "".join(f"{quote(part)}/" for part in scope.subfolder.split("/") if part not in ("", "."))
    return SourceLinks(f"{home}/{route}/{quote(scope.commit, safe='')}/{folder}", line_anchor)


def _forge_style(host: str) -> tuple[str, str]:
    if "gitlab" in host:
        return "-/blob", "#L"
    if host == "bitbucket.org":
        return "src", "#lines-"
    if host == "codeberg.org" or "gitea" in host:
        return "src/commit", "#L"
    return "blob", "#L"
