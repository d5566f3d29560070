"""Reports the uses that a rename does not port, a few findings for each library."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from wavescope.detectors.build_texts import build_texts
from wavescope.detectors.detection import Context, Detection
from wavescope.detectors.library.uses import Use, library_uses, probed_libraries
from wavescope.knowledge.catalogue import ApiFact
from wavescope.knowledge.libraries import Caveat, Gap, Library
from wavescope.knowledge.targets import version_text
from wavescope.model import Work
from wavescope.program import Node, Program

MISSING = "library/missing-api"
NO_DROP_IN = "library/no-drop-in"
SIGNATURE = "library/signature-differs"
MEANING = "library/meaning-differs"
UNKNOWN = "library/unknown-api"

_NAMES_SHOWN = 3
_HIPIFY = re.compile(r"hipify-(perl|clang)|hipconvertinplace")  # not PyTorch's translator of that name


class _Cause(NamedTuple):
    """What uses must share to be one finding."""

    rule: str
    library: Library
    detail: Gap | Caveat | str | None = None


def unported_uses(rule: str, context: Context) -> Iterator[Detection]:
    return (each for each in context.shared(_all_unported) if each.rule == rule)


def _all_unported(context: Context) -> list[Detection]:
    return list(_detections(context))


def _detections(context: Context) -> Iterator[Detection]:
    uses = context.shared(library_uses)
    included = {use.fact.library for use in uses if use.form == "include"}
    probed = probed_libraries(uses)
    is_unused_macro = cache(partial(_is_unused_macro, context.program))
    for (cause, is_seen), members in _grouped(uses).items():
        detection = _describe(cause, members, context)
        if cause.library in probed and not is_seen:
            detection.guarded_by = f"{cause.library.name} is used only where __has_include finds it"
        if cause.rule == NO_DROP_IN and cause.library not in included and not any(use.fact.listed for use in members):
            detection.confidence = "medium"  # known by the spelling of its names alone
        if is_seen and all(is_unused_macro(use.site.owner) for use in members):
            detection.confidence = "low"
            detection.message += " Only macros that nothing here uses are affected."
        yield detection


def _is_unused_macro(program: Program, macro: Node | None) -> bool:
    """It compiles, but code outside the tree may use the macro."""
    if not macro or macro.kind != "macro" or program.graph.callers(macro):
        return False
    return all(mention.file.directive_at(mention.start) for mention in program.occurrences([macro.name]))


def _grouped(uses: Sequence[Use]) -> dict[tuple[_Cause, bool], list[Use]]:
    """By cause and by whether an AMD build sees them. Each group starts with a use that is surely built."""
    groups: dict[tuple[_Cause, bool], list[Use]] = {}
    firsts: dict[tuple[Library, bool], _Cause] = {}
    for use in sorted(uses, key=lambda use: (use.form != "use", -use.state)):
        if cause := _cause(use.fact):
            if cause.rule == NO_DROP_IN:
                first = firsts.setdefault((cause.library, use.is_seen), cause)
                # An include or a `using namespace` goes with the library's uses, whichever part it names.
                cause = cause if use.form == "use" or (cause, use.is_seen) in groups else first
            groups.setdefault((cause, use.is_seen), []).append(use)
    return groups


def _cause(fact: ApiFact) -> _Cause | None:
    library = fact.library
    if fact.verdict == "unknown":
        return _Cause(UNKNOWN, library)
    if fact.verdict == "differs":
        return _Cause(SIGNATURE, library, f"{fact.name}: {fact.note}")
    if fact.verdict == "renamed":
        return _Cause(MEANING, library, fact.caveat) if fact.caveat else None
    return _Cause(NO_DROP_IN if library.kind == "other-api" else MISSING, library, fact.needs_rocm or fact.gap)


def _describe(cause: _Cause, uses: Sequence[Use], context: Context) -> Detection:
    rule, library, detail = cause
    first, names = uses[0].fact, _name_list(uses)
    found = Detection(rule=rule, message="", sites=[use.site for use in uses], subject=library.name)
    if rule == UNKNOWN:
        found.message, found.confidence = f"It is not known whether ROCm has {names} ({library.name}).", "low"
    elif rule == SIGNATURE:
        found.message, found.subject = f"This call of {first.name} needs more than a rename. {first.note}", first.name
        found.fix = first.argument.advice if first.argument else library.rewrites.get(first.name, "")
        if first.argument and first.argument.mended_by_hipify and any(map(_HIPIFY.search, context.shared(build_texts))):
            found.confidence = "low"
    elif isinstance(detail, Caveat):
        found.message, found.fix, found.subject = f"{names}: {detail.effect}", detail.advice, first.name
        found.impact, found.confidence = detail.impact, detail.confidence
        found.targets = [target for target in context.targets if first.caveat_on(target)]
    elif isinstance(detail, str):
        found.message = f"ROCm {version_text(context.rocm)} has no counterpart of {names} ({library.name})."
        found.fix, found.work = _upgrade_advice(library, detail), "mechanical"
    elif detail:
        found.message, found.fix = f"ROCm has no counterpart of {names} ({detail.title}).", detail.advice
        found.subject, found.work = library.name if rule == NO_DROP_IN else detail.title, _work(detail.work, uses)
    elif rule == NO_DROP_IN:
        found.message = f"ROCm has no drop-in replacement for {library.name}; the code uses {names}."
        found.fix, found.work = f"Move to {library.replacement}. {library.note}", _work(library.work, uses)
    else:
        found.message = f"ROCm has no counterpart of {names} ({library.name})."
        found.work = _work(library.work, uses)
    return found


def _upgrade_advice(library: Library, release: str) -> str:
    if release == library.since:
        return f"Install {library.replacement} separately, or use ROCm {release} or later, which includes it."
    return f"Use ROCm {release} or later, where a rename is enough, or keep the code out of the AMD build."


def _work(work: Work, uses: Sequence[Use]) -> Work:
    """An include or a `using namespace` that nothing needs is only deleted."""
    return work if uses[0].form == "use" else "mechanical"


def _name_list(uses: Sequence[Use]) -> str:
    """The most used names; headers and namespaces only if there is nothing else."""
    counts = Counter(use.fact.name for use in uses if use.form == uses[0].form)
    names = [name for name, _ in counts.most_common(_NAMES_SHOWN)]
    if len(counts) > _NAMES_SHOWN:
        return f"{', '.join(names)} and {len(counts) - _NAMES_SHOWN} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
