"""Whether a declaration is for the host, the device or both, in one compiler pass."""

from collections.abc import Mapping

from wavescope.program import Node, Program, SourceFile, View
from wavescope.syntax.attributes import Attribute
from wavescope.syntax.expansion import ExpansionTooLarge
from wavescope.syntax.words import identifiers

HOST = frozenset({"__host__"})
BOTH = frozenset({"__host__", "__device__"})


def head_words(program: Program, file: SourceFile, start: int, end: int, view: View) -> set[str]:
    """The words of a declaration before its name, with the tree's macros expanded."""
    words = identifiers(file.code[start:end])
    if words.isdisjoint(program.preprocessor.macro_names) and "#" not in file.code[start:end]:
        return words
    try:
        words = identifiers(program.preprocessor.expand(file, start, end, view).string)
    except ExpansionTooLarge:
        return words
    pending = sorted(words)
    for word in pending:
        if word in program.attributes and (macro := attribute_macro(program, word, file, start, view)):
            inner = identifiers(macro.file.code[macro.facts.body_start : macro.end])
            words = (words | inner) - {word}
            pending += sorted(inner.difference(pending))
    return words


def attribute_macro(program: Program, name: str, file: SourceFile, offset: int, view: View) -> Node | None:
    """Where the includes that lead to it are not in the tree, the one file that defines it must be meant."""
    found = program.preprocessor.macro(name, file, offset, view)
    if found is None and len(homes := program.preprocessor.macros.get(name, {})) == 1 and file not in homes:
        [home] = homes
        return program.preprocessor.macro(name, home, len(home.code), view)
    return found


def spaces_among(words: set[str], attributes: Mapping[str, Attribute]) -> frozenset[str]:
    return frozenset(space for word in words & attributes.keys() for space in attributes[word].spaces) or HOST


def spelled(spaces: frozenset[str]) -> str:
    return " ".join(sorted(spaces, reverse=True))
