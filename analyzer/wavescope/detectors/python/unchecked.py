"""What could not be followed in Python, and the parts of CUDA in strings that are not known."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Unchecked, detector
from wavescope.program import Site


@detector()
def doubts(context: Context) -> Iterator[Unchecked]:
    python = context.program.python
    return (Unchecked(each.kind, python.site(each.place), each.reason) for each in python.facts.doubts)


@detector()
def holes(context: Context) -> Iterator[Unchecked]:
    """One outside any function may change all of them."""
    for source in context.tree.embedded.values():
        for position, part in source.holes if (file := context.program.by_path.get(source.path)) else ():
            assert file
            reason = f"the source could not be put together whole: `{part}` is not known"
            yield Unchecked("syntax", Site(file, position, position + 1), reason)
