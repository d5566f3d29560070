"""The macros on a compiler's command line, and what several command lines of one file agree on."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from wavescope.discover.build.word_lists import ANY, SPACE, Value, Word

_PLAIN_VALUE = re.compile(r"(?:-?\w[\w.:]*|\([\w+*<-]+\))?")
_ATTRIBUTES = re.compile(r"[\w ]*\b__(?:global|device|host)__\b[\w ]*")
_LONG_OPTIONS = {"--define-macro": "-D", "--undefine-macro": "-U"}


class Macros(Struct, frozen=True):
    """A macro whose value is not known stands for its own name."""

    certain: dict[str, str | None] = {}  # None for `-U`
    doubtful: frozenset[str] = frozenset()  # defined on some ways through the build, or in several ways
    conflicting: frozenset[str] = frozenset()  # of those, the ones that may have a value of their own


def macros_of(arguments: Value) -> Macros:
    """As for a compiler, a later argument wins."""
    outcomes: dict[str, set[str | None]] = {}
    settled: set[str] = set()
    for word, name, value in _settings(arguments):
        if word.sure:
            outcomes[name] = set()
            settled.add(name)
        outcomes.setdefault(name, set()).add(value)
    return _summary(outcomes, settled)


def agreed(alternatives: Sequence[Macros]) -> Macros:
    if len(alternatives) == 1:
        return alternatives[0]
    outcomes: dict[str, set[str | None]] = {}
    for each in alternatives:
        for name, value in each.certain.items():
            outcomes.setdefault(name, set()).add(value)
    found = _summary(outcomes, {name for name in outcomes if all(name in each.certain for each in alternatives)})
    return Macros(
        found.certain,
        found.doubtful.union(*(each.doubtful for each in alternatives)),
        found.conflicting.union(*(each.conflicting for each in alternatives)),
    )


def attribute_defines(defines: Iterable[str]) -> list[str]:
    """Those `NAME=VALUE` that say where a function runs."""
    pairs = ((name, _unquoted(value)) for name, _, value in (each.partition("=") for each in set(defines)))
    return sorted({f"{name}={value}" for name, value in pairs if _ATTRIBUTES.fullmatch(value)})


def _unquoted(value: str) -> str:
    return value.strip("\"'").replace(SPACE, " ")


def in_doubt(macros: Macros) -> Macros:
    return agreed([macros, Macros()])


def _summary(outcomes: dict[str, set[str | None]], settled: set[str]) -> Macros:
    certain = {name: next(iter(outcomes[name])) for name in sorted(settled) if len(outcomes[name]) == 1}
    doubtful = frozenset(name for name in outcomes if name not in certain and outcomes[name] != {None})
    return Macros(certain, doubtful, frozenset(name for name in doubtful if outcomes[name] - {None, "1", ""}))


def _settings(arguments: Value) -> Iterator[tuple[Word, str, str | None]]:
    pending = ""
    for word in arguments:
        option, _, rest = word.text.partition("=")
        text, pending = pending + (_LONG_OPTIONS[option] + rest if option in _LONG_OPTIONS else word.text), ""
        name, equals, value = text[2:].partition("=")
        if text in ("-D", "-U"):
            pending = text
        elif text[:2] == "-U" and name.isidentifier():
            yield word, name, None
        elif text[:2] == "-D" and name.isidentifier():
            value = bare if _ATTRIBUTES.fullmatch(bare := _unquoted(value)) else value
            is_plain = ANY not in value and (_PLAIN_VALUE.fullmatch(value) or _ATTRIBUTES.fullmatch(value))
            yield word, name, "1" if not equals else value if is_plain else name
