"""Macros that stand for attributes, such as `CUTLASS_DEVICE`. No grammar knows them, so they are blanked."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from msgspec import Struct

from wavescope.knowledge.platform import platform
from wavescope.syntax.brackets import LONGEST_SCAN, closing
from wavescope.syntax.directives import blank_spans
from wavescope.syntax.words import find_word

SPACES = ("__global__", "__device__", "__host__")

_SPECIFIERS = frozenset({*SPACES, "inline", "__inline__", "__inline", "__forceinline__", "__forceinline", "static"})
_SPECIFIERS |= {"__noinline__", "constexpr", "extern", "__restrict__", "__restrict", "restrict", "__stdcall", "__cdecl"}
_WITH_ARGUMENTS = re.compile(
    r"\b(?:__attribute__|__declspec|__launch_bounds__|__cluster_dims__|__maxnreg__|__align__|alignas|_Pragma|__pragma)"
    r'\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\[\[[^\]]*\]\]|"C"'
)
_ONLY_WORDS = re.compile(r"[\w\s\\]*")
_OPENING = re.compile(r"\s*\(")


class Attribute(Struct, frozen=True, array_like=True):
    spaces: tuple[str, ...] = ()  # of SPACES
    takes_arguments: bool = False


class Candidate(Struct, frozen=True, array_like=True):
    """One `#define`. `words` is None where its body is more than attributes and names."""

    name: str
    takes_arguments: bool
    words: tuple[str, ...] | None
    has_attribute: bool = False


def candidate(name: str, takes_arguments: bool, body: str) -> Candidate:
    rest, attributes = _WITH_ARGUMENTS.subn("", body) if len(body) < 400 or "__global__" in body else (body, 0)
    words = tuple(re.findall(r"\w+", rest)) if _ONLY_WORDS.fullmatch(rest) else None
    return Candidate(name, takes_arguments, words, bool(attributes))


@cache
def _seeds() -> dict[str, Attribute]:
    known = platform().attributes
    seeds = {name: Attribute(tuple(spaces)) for name, spaces in known.plain.items()}
    return seeds | dict.fromkeys(known.with_arguments, Attribute(takes_arguments=True))


def learn_attributes(candidates: Iterable[Candidate]) -> dict[str, Attribute]:
    """The macros whose every definition is made of attributes, and the well-known ones."""
    by_name: dict[str, list[Candidate]] = {}
    for definition in candidates:
        by_name.setdefault(definition.name, []).append(definition)
    pending = {name: found for name, found in by_name.items() if all(each.words is not None for each in found)}
    learned = dict(_seeds())
    while fresh := {
        name: attribute
        for name, found in pending.items()
        if name not in learned and name not in _SPECIFIERS and (attribute := _as_attribute(found, learned))
    }:
        learned |= fresh
    return dict(sorted(learned.items()))


def _as_attribute(definitions: list[Candidate], known: Mapping[str, Attribute]) -> Attribute | None:
    words = {word for definition in definitions for word in definition.words or ()}
    if "__global__" in words:
        words.discard("void")  # as in `#define KERNEL __global__ void`; a kernel returns nothing else
    if not all(word in _SPECIFIERS or word in known for word in words):
        return None
    if not words and not any(definition.has_attribute for definition in definitions):
        return None
    spaces = words.union(*(known[word].spaces for word in words if word in known))
    return Attribute(tuple(space for space in SPACES if space in spaces), definitions[0].takes_arguments)


def blank_attributes(code: str, names: Iterable[str], attributes: Mapping[str, Attribute]) -> str:
    """Blank the attribute macros among `names`, the identifiers of `code`."""
    spans = []
    for name in attributes.keys() & names:
        for start in find_word(code, name):
            end = start + len(name)
            if attributes[name].takes_arguments and (opening := _OPENING.match(code, end)):
                end = max(end, closing(code, opening.end() - 1, end + LONGEST_SCAN))
            spans.append((start, end))
    return blank_spans(code, sorted(spans))
