"""Counts the uses of each library, plain renames included."""

from collections import Counter
from collections.abc import Sequence

from wavescope.detectors.detection import Context
from wavescope.detectors.findings import shared_locator
from wavescope.detectors.library.uses import Use, uses_in_scope
from wavescope.knowledge.catalogue import ApiFact, answer_for
from wavescope.knowledge.libraries import Library
from wavescope.model import ApiGap, LibraryUse


def library_inventory(context: Context) -> list[LibraryUse]:
    """The most used library first. Includes count only for a library that is used in no other way."""
    by_library: dict[Library, list[Use]] = {}
    for use in uses_in_scope(context):
        by_library.setdefault(use.fact.library, []).append(use)
    inventory = [_summary(library, uses, context) for library, uses in by_library.items()]
    return sorted(inventory, key=lambda entry: (-entry.uses, entry.id))


def _summary(library: Library, uses: Sequence[Use], context: Context) -> LibraryUse:
    counted = [use for use in uses if use.form == "use"] or uses
    gaps = _gaps([use.fact for use in counted], context)
    owners = {owner for use in uses if (owner := use.site.owner)}
    kernels = {kernel for owner in owners for kernel in context.program.graph.kernels_reaching(owner)}
    return LibraryUse(
        id=library.id,
        name=library.name,
        replacement=library.replacement,
        note=library.note,
        uses=len(counted),
        mapped_uses=len(counted) - sum(gap.uses for gap in gaps),
        guarded_uses=sum(not use.is_seen for use in counted),
        gaps=gaps,
        occurrences=context.shared(shared_locator).occurrences(
            ((use.fact.name, use.site) for use in counted), {use.site for use in counted if not use.is_seen}
        ),
        kernels=sorted(kernel.id for kernel in kernels),
    )


def _gaps(facts: Sequence[ApiFact], context: Context) -> list[ApiGap]:
    gaps = []
    for fact, count in Counter(fact for fact in facts if fact.verdict != "renamed" or fact.caveat).items():
        answers = (answer_for(fact, target) for target in context.targets)
        if answer := next((answer for answer in answers if answer.verdict != "renamed"), None):
            gaps.append(ApiGap(symbol=fact.name, verdict=answer.verdict, uses=count, note=answer.note))
    return sorted(gaps, key=lambda gap: (-gap.uses, gap.symbol, gap.note))
