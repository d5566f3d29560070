"""The kernels and the places behind each count. A template prints a count from here, and links to it by its key."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavescope.model import Audit, Occurrence
from wavescope.report.html.summary import TargetView

MOST_GAPS = 200  # in one list; a kernel's own view has all of its gaps


class Kernels(NamedTuple):
    title: str
    ids: Sequence[str]


class Places(NamedTuple):
    title: str
    tab: str
    counts: dict[str, int]  # by name, and under "" in all; more than are listed if the audit left some out
    occurrences: Sequence[Occurrence]
    unmapped: Sequence[str] = ()  # the names that a rename does not port


def kernel_selections(audit: Audit, targets: Sequence[TargetView]) -> dict[str, Kernels]:
    return dict([*_of_inventories(audit), *_of_routes(audit), *(each for on in targets for each in _of_target(on))])


def _of_inventories(audit: Audit) -> Iterator[tuple[str, Kernels]]:
    for library in audit.libraries:
        yield f"library:{library.id}", Kernels(f"Using {library.name}", library.kernels)
    for use in audit.ptx:
        yield f"ptx:{use.family}", Kernels(f"With inline PTX: {use.title}", use.kernels)


def _of_routes(audit: Audit) -> Iterator[tuple[str, Kernels]]:
    for route in audit.routes:
        verdicts = {
            "carried": route.kernels_carried,
            "unknown": route.kernels_unknown,
            "blocked": route.kernels_blocked,
        }
        yield (
            f"route:{route.id}",
            Kernels(f"Judged for {route.name}", [id_ for ids in verdicts.values() for id_ in ids]),
        )
        for word, ids in verdicts.items():
            yield f"route:{route.id}:{word}", Kernels(f"{route.name}: {word}", ids)
        for at, blocker in enumerate(route.blockers):
            title = f"{route.name}: {blocker.verdict}, for {blocker.subject}"
            yield f"route:{route.id}:{at}", Kernels(title, blocker.kernels)


def _of_target(target: TargetView) -> Iterator[tuple[str, Kernels]]:
    for kind, causes in ("blocker", target.blockers), ("silent", target.silent_causes):
        for cause in causes:
            yield f"{kind}:{target.id}:{cause.id}", Kernels(f"On {target.product}: {cause.title}", cause.kernels)
    for kind, gaps in ("gap", target.gaps), ("new-gap", target.newly_unknown):
        for at, (gap, kernels, _) in enumerate(gaps[:MOST_GAPS]):
            title = f"Not checked for {target.product} at `{gap.path}:{gap.line}`"
            yield f"{kind}:{target.id}:{at}", Kernels(title, [kernel.id for kernel in kernels])


def place_selections(audit: Audit) -> dict[str, Places]:
    """Only those that list something: an audit of an earlier release holds the counts alone."""
    coverage = audit.coverage
    launches = _launches(audit)
    selections = {
        "launches": Places("Launches tied to a kernel", "coverage", {"": coverage.launches_resolved}, launches),
        "unresolved-launches": Places(
            "Launches not tied to a kernel",
            "coverage",
            {"": coverage.launches - coverage.launches_resolved},
            coverage.unresolved_launches,
        ),
        "unresolved-calls": Places(
            "Unresolved calls",
            "coverage",
            {"": Counter(coverage.unresolved_calls).total(), **coverage.unresolved_calls},
            coverage.unresolved_call_sites,
        ),
    }
    for library in audit.libraries:
        gaps = Counter[str]()
        for gap in library.gaps:
            gaps[gap.symbol] += gap.uses
        title, counts = f"Uses of {library.name}", {"": library.uses, **gaps}
        selections[f"library:{library.id}"] = Places(title, "libraries", counts, library.occurrences, list(gaps))
    for use in audit.ptx:
        title = f"Inline PTX: {use.title}"
        selections[f"ptx:{use.family}"] = Places(title, "libraries", {"": use.statements}, use.occurrences)
    return {key: places for key, places in selections.items() if places.occurrences}


def _launches(audit: Audit) -> list[Occurrence]:
    names = {function.id: function.name for function in audit.functions}
    found = {
        (launch.path, launch.line): Occurrence(
            name="",
            path=launch.path,
            line=launch.line,
            end_line=launch.end_line,
            function=names.get(launch.function, ""),
            excerpt=launch.excerpt,
            continuation=launch.continuation,
        )
        for kernel in audit.kernels
        for launch in kernel.launches
    }
    return [found[place] for place in sorted(found)]
