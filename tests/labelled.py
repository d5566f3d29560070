"""Reads the cases in `tests/cases/`."""

from support import MARKER, ROOT, shown

CASES = sorted(path for path in ROOT.glob("tests/cases/*/*"))


def read_case(case):
    """Its files without their markers, and the (file, line, rule) of each marker."""
    texts = {file.name: file.read_text() for file in (sorted(case.iterdir()) if case.is_dir() else [case])}
    labels = {
        (name, number, rule)
        for name, text in texts.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (marker := MARKER.search(line))
        for rule in marker[1].split(", ")
    }
    return {name: MARKER.sub("", text) for name, text in texts.items()}, labels


def flagged(audit):
    places = ((place, each.rule) for each in shown(audit) for place in each.locations)
    return {(place.path, place.line, rule) for place, rule in places if place.role != "evidence"}
