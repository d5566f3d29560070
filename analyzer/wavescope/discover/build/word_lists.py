"""The values that build scripts compute: lists of words, each of which remembers where it was written."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Compiler = Literal["gpu", "host"]
Truth = bool | None  # None: unknown

# Stand-ins within a word's text. ON and OFF are a vendor switch, whose real spelling (1, yes, a path) is unknown.
ANY, ON, OFF = "\0", "\1", "\2"
SPACE = "\3"  # within a macro's value, as in `-DBOTH="__host__ __device__"`

_LONGEST_WORD = 1000
_STAND_INS = str.maketrans({ON: ANY, OFF: ANY})
_TRUE_WORDS = frozenset({"1", "on", "yes", "true", "y", ON})
_FALSE_WORDS = frozenset({"", "0", "off", "no", "false", "n", "ignore", "notfound", OFF})
_SPECIFIER = r"(?:__\w+__|inline|static|constexpr|void)\b"
_SPECIFIERS = re.compile(rf"""=\\?["']?{_SPECIFIER}(?:\\? +{_SPECIFIER})+""")
_SEPARATOR = re.compile(r"[\s;]+")


class Word(NamedTuple):
    text: str
    sure: bool = True  # False: only some ways through the script put it in the list
    path: str = ""
    line: int = 0
    compiler: Compiler | None = None  # the only one that is given it
    paired: str | None = None  # the second of a Python pair, which is how `define_macros` gives a value


Value = tuple[Word, ...]

UNKNOWN: Value = (Word(ANY, sure=False),)


def unsure(value: Value) -> Value:
    return tuple(Word(word.text, False, *word[2:]) if word.sure else word for word in value)


def only_for(compiler: Compiler | None, value: Value) -> Value:
    return tuple(word._replace(compiler=compiler) for word in value) if compiler else value


def for_compiler(value: Value, compiler: Compiler) -> Value:
    return tuple(word for word in value if word.compiler in (None, compiler))


def is_exact(value: Value) -> bool:
    for word in value:  # noqa: SIM110 (the hottest loop of all)
        if not word.sure or ANY in word.text:
            return False
    return True


def texts(value: Value) -> list[str]:
    return [word.text for word in value]


def scalar(value: Value) -> str | None:
    """The value as one string, if it is known."""
    if len(value) == 1:
        return value[0].text if value[0].sure and ANY not in value[0].text else None
    return " ".join(dict.fromkeys(texts(value))) if is_exact(value) else None


def either(values: Sequence[Value]) -> Value:
    """What is known of a value that is one of these."""
    certain = set.intersection(*({(word.text, word[4:]) for word in value if word.sure} for value in values))
    words = (
        word if word.sure == ((word.text, word[4:]) in certain) else word._replace(sure=not word.sure)
        for value in values
        for word in value
    )
    return tuple(dict.fromkeys(words))


def with_specifiers_joined(text: str) -> str:
    """So that a macro's value such as `__global__ void` stays one word."""
    if "__" not in text:
        return text
    return _SPECIFIERS.sub(lambda match: match[0].replace("\\", "").replace(" ", SPACE), text)


def concatenate(pieces: Iterable[str | Value], path: str, line: int) -> Value:
    """Join literal text and values as string interpolation does, then split at white space and `;`."""
    words: list[Word] = []
    touching: list[Value] = []
    for piece in pieces:
        if not isinstance(piece, str):
            touching.append(piece)
            continue
        for index, text in enumerate(_SEPARATOR.split(with_specifiers_joined(piece))):
            if index:
                words += _glue(touching)
                touching = []
            if text:
                touching.append((Word(text, True, path, line),))
    return (*words, *_glue(touching))


def _glue(parts: list[Value]) -> Value:
    parts = [part for part in parts if part]
    if len(parts) < 2:
        return parts[0] if parts else ()
    text = "".join(scalar(part) or (part[0].text if len(part) == 1 and part[0].sure else ANY) for part in parts)
    origin = next((word for part in parts for word in part if word.path), parts[0][0])
    glued = text.translate(_STAND_INS).split(" ")
    return tuple(Word(each if len(each) < _LONGEST_WORD else ANY, True, origin.path, origin.line) for each in glued)


def as_boolean(text: str) -> Truth:
    """Whether this spells yes or no; None for any other text."""
    lowered = text.lower()
    return True if lowered in _TRUE_WORDS else False if lowered in _FALSE_WORDS else None


def is_filled(value: Value) -> Truth:
    """Whether the list has anything in it."""
    words = [word for word in value if word.text != OFF]
    return True if any(word.sure and word.text.strip(ANY) for word in words) else None if words else False


def negate(truth: Truth) -> Truth:
    return None if truth is None else not truth


def all_of(truths: Iterable[Truth]) -> Truth:
    seen = set(truths)
    return False if False in seen else None if None in seen else True


def any_of(truths: Iterable[Truth]) -> Truth:
    return negate(all_of(map(negate, truths)))
