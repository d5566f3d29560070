"""Lines up the paths of two audits, of which one was made in a subfolder of the other's."""

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from wavescope.model import Audit, Finding, Kernel
from wavescope.triage.worktree import WorkTree


class Folders(NamedTuple):
    """Both from the outer one. Folders that lie side by side are taken for one that was renamed."""

    before: str = ""
    now: str = ""

    def path_now(self, earlier: str) -> str:
        return _moved(earlier, self.before, self.now)

    def path_before(self, path: str) -> str:
        return _moved(path, self.now, self.before)


def _moved(path: str, source: str, destination: str) -> str:
    if source == destination:
        return path
    root = "/_" * path.count("../")  # so that no step leads above it
    return posixpath.relpath(f"{root}/{source}/{path}".replace("//", "/"), f"{root}/{destination}")


def folders_of(audit: Audit, earlier: Audit, sources: WorkTree | None) -> Folders:
    now, before = audit.scope, earlier.scope
    if now.commit and before.commit:
        outer = posixpath.commonpath([now.subfolder, before.subfolder])
        folders = Folders(*(each.subfolder.removeprefix(outer).lstrip("/") for each in (before, now)))
        return Folders() if all(folders) else folders
    if not sources or not before.name or before.name == now.name:
        return Folders()
    # Without git, only the earlier folder's name tells, and that its files are found from there.
    steps = sources.folder.parts
    guesses = [Folders(now="/".join(steps[at + 1 :])) for at, name in enumerate(steps) if name == before.name]
    paths = {kernel.path for kernel in earlier.kernels}

    def found_from(folders: Folders) -> int:
        return sum((sources.folder / folders.path_now(path)).exists() for path in paths)

    return max([Folders(), *guesses, Folders(before=before.name)], key=found_from)


def with_paths(audit: Audit, move: Callable[[str], str]) -> Audit:
    """Moves what a comparison reads: findings, kernels, functions and what the entries reach."""

    def id_of(old: str) -> str:
        path, separator, name = old.partition("::")
        return move(path) + separator + name if separator else old

    def finding(old: Finding) -> Finding:
        return replace(
            old,
            locations=[replace(each, path=move(each.path), function=id_of(each.function)) for each in old.locations],
            kernels=list(map(id_of, old.kernels)),
            call_path=[replace(step, path=move(step.path)) for step in old.call_path],
        )

    def kernel(old: Kernel) -> Kernel:
        launches = [replace(each, path=move(each.path), function=id_of(each.function)) for each in old.launches]
        targets = {
            target: replace(
                effort,
                breakdown=[
                    replace(
                        item,
                        function=id_of(item.function),
                        name=item.name if item.function else move(item.name),
                        path=item.path and move(item.path),
                    )
                    for item in effort.breakdown
                ],
            )
            for target, effort in old.targets.items()
        }
        return replace(old, id=id_of(old.id), path=move(old.path), launches=launches, targets=targets)

    return replace(
        audit,
        scope=replace(audit.scope, functions=list(map(id_of, audit.scope.functions))),
        findings=list(map(finding, audit.findings)),
        kernels=list(map(kernel, audit.kernels)),
        functions=[
            replace(each, id=id_of(each.id), path=move(each.path), calls=list(map(id_of, each.calls)))
            for each in audit.functions
        ],
    )
