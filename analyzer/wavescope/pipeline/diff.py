"""What is new since a commit: both versions are audited whole, and the audits are compared."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from wavescope.discover import discover
from wavescope.discover.build.outer import outer_build_folder
from wavescope.discover.kinds import UNIT_SUFFIXES, kind_of, suffix_of
from wavescope.errors import WavescopeError
from wavescope.model import Audit, Coverage, TargetEffort
from wavescope.pipeline.git import Repository
from wavescope.pipeline.run import Progress, run_audit
from wavescope.pipeline.snapshot import Snapshot
from wavescope.settings import Settings
from wavescope.triage.baseline import compare
from wavescope.triage.changes import ChangedLines, changed_lines
from wavescope.triage.worktree import WorkTree, read_lines

_DATABASE = "compile_commands.json"  # seldom committed, but it decides which code the AMD build sees
_DISCOVERY_FILES = {_DATABASE, "CMakeCache.txt", "pyvenv.cfg"}
_DEEPEN = "run `git fetch --unshallow`, or set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"


def audit_since(
    path: Path,
    settings: Settings,
    ref: str,
    progress: Progress | None = None,
    *,
    tracked_only: bool = False,
    is_ancestor: bool = False,
) -> Audit:
    """Compares the work tree with the commit where it parted from `ref`.

    Files that git does not track are new, unless `tracked_only` is set or pre-commit is running. With
    `is_ancestor`, the work tree is known to descend from `ref`, even if a shallow clone does not show it.
    """
    audited = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    folder = audited if audited.is_dir() else audited.parent
    repository = repository_of(path)
    base, warnings = _base_commit(repository, ref, is_ancestor)
    sources: set[Path] = set()
    audit = run_audit(path, settings, progress, on_read=sources.add)
    sources = {file for file in sources if file.is_relative_to(repository.root)}
    outer_build = outer_build_folder(folder, is_one_file=not audited.is_dir())
    with TemporaryDirectory(prefix="wavescope-") as scratch:
        snapshot = Snapshot(repository, Path(scratch).resolve() / (repository.root.name or "root"))
        if base:
            snapshot.export(base, _needed_files(repository, outer_build or audited, sources))
        for home in {folder, outer_build or folder}:
            snapshot.borrow([*home.glob(_DATABASE), *home.glob(f"*/{_DATABASE}")])
        snapshot.borrow_ignored(_ignored(repository, audited, sources))
        if tracked_only or os.environ.get("PRE_COMMIT"):
            snapshot.borrow(_untracked(repository, audited, settings, sources))
        earlier = _audit_snapshot(snapshot, audited, settings, progress) or _nothing_yet(audit)
        earlier.scope = replace(audit.scope, functions=earlier.scope.functions)  # the snapshot stands for this folder
        against = ref[:12] if re.fullmatch(r"[0-9a-f]{40,}", ref) else ref
        changes = _changes(snapshot.counterpart(folder), folder)
        audit = compare(audit, earlier, against, changes, WorkTree(audited, settings))
    return replace(audit, warnings=[*audit.warnings, *warnings, *snapshot.warnings])


def repository_of(path: Path) -> Repository:
    if not path.exists():
        raise WavescopeError(f"{path}: No such file or directory")
    if repository := Repository.around((path if path.is_dir() else path.parent).resolve()):
        return repository
    raise WavescopeError(f"{path}: not in a git repository, so there is no commit to compare with; use --baseline")


def _base_commit(repository: Repository, ref: str, is_ancestor: bool) -> tuple[str, list[str]]:
    """The commit, which is empty before a repository's first one, and any warning."""
    shallow = repository.is_shallow()
    commit = repository.commit(ref)
    if not commit and ref == "HEAD":
        return "", []
    if not commit and shallow:
        raise WavescopeError(f"cannot find the commit {ref!r} in this shallow clone; {_DEEPEN}")
    if not commit:
        raise WavescopeError(f"cannot find the commit {ref!r}; check its spelling, or fetch it with `git fetch origin`")
    # Otherwise all that `ref` has fixed since the branch left it would count against the branch.
    if fork := commit if is_ancestor else repository.ask("merge-base", commit, "HEAD"):
        return fork, []
    mend = f"; {_DEEPEN}" if shallow else ""
    return commit, [f"{ref} and HEAD share no history here, so what {ref} has fixed since they parted looks new{mend}"]


def _needed_files(repository: Repository, audited: Path, sources: set[Path]) -> Callable[[str], bool]:
    """Outside the audited folder, included and build files may still be read. Nothing that was committed is ignored."""
    below = audited.relative_to(repository.root).parts if audited.is_dir() else ()
    prefix = "".join(f"{name}/" for name in below)
    named = {file.relative_to(repository.root).as_posix() for file in (audited, *sources)}

    def is_needed(path: str) -> bool:
        name = path.rpartition("/")[2]
        if path in named or name in _DISCOVERY_FILES:
            return True
        return (
            name != ".gitignore"
            and kind_of(path) is not None
            and (
                path.startswith(prefix)
                or name == "__init__.py"
                or not (suffix_of(path) in UNIT_SUFFIXES or kind_of(path) == "module")
            )
        )

    return is_needed


def _ignored(repository: Repository, audited: Path, sources: set[Path]) -> Iterator[Path]:
    """Included files that no commit holds, such as generated headers. An ignored PATH was asked for, and is new."""
    ignored_in = cache(lambda root: Repository(root).ignored())
    around = cache(Repository.around)
    for file in sources:
        for root in {repository.root, (around(file.parent) or repository).root}:  # a submodule has its own rules
            matches = ignored_in(root).intersection((file, *file.parents))
            if matches and not any(map(audited.is_relative_to, matches)):
                yield file


def _untracked(repository: Repository, audited: Path, settings: Settings, sources: set[Path]) -> Iterator[Path]:
    tracked = {repository.root / path for path in repository.tracked()}
    tree = discover(audited, settings.excludes, settings.include_dirs)
    for file in sources.union(
        map(tree.file, (*tree.sources, *tree.ptx_files, *tree.build_files, *tree.python_files, *tree.requirement_files))
    ):
        if tracked.isdisjoint((file, *file.parents)):
            yield file


def _audit_snapshot(snapshot: Snapshot, audited: Path, settings: Settings, progress: Progress | None) -> Audit | None:
    """`None` if there was nothing to audit yet."""
    path = snapshot.counterpart(audited)
    folder = audited if audited.is_dir() else audited.parent
    include_dirs = tuple(_earlier_include_dir(snapshot, folder / name) for name in settings.include_dirs)
    if not path.exists() or path.is_dir() != audited.is_dir():
        return None
    tree = discover(path, settings.excludes, include_dirs)
    if not (tree.sources or tree.ptx_files or set(tree.python_files) - set(tree.build_files)):
        return None
    settings = replace(settings, include_dirs=include_dirs)
    try:
        return run_audit(path, settings, progress)
    except WavescopeError:
        if not settings.entries:
            raise
    entries = tuple(entry for entry in settings.entries if _has_entry(path, settings, entry))
    return run_audit(path, replace(settings, entries=entries), progress) if entries else None


def _has_entry(path: Path, settings: Settings, entry: str) -> bool:
    try:
        run_audit(path, replace(settings, entries=(entry,)))
    except WavescopeError:
        return False
    return True


def _earlier_include_dir(snapshot: Snapshot, folder: Path) -> str:
    earlier = snapshot.counterpart(folder.resolve())
    return str(earlier if earlier.is_dir() else folder)


def _nothing_yet(audit: Audit) -> Audit:
    effort = {target: TargetEffort() for target in audit.targets}
    return Audit(
        analysis_version=audit.analysis_version,
        targets=audit.targets,
        findings=[],
        kernels=[],
        effort=effort,
        coverage=Coverage(),
    )


def _changes(earlier: Path, current: Path) -> ChangedLines:
    @cache
    def lines_changed_in(path: str) -> dict[int, str]:
        return changed_lines(read_lines(earlier / path), read_lines(current / path))

    return lines_changed_in
