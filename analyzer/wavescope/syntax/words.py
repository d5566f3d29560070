"""Finds identifiers with string methods, which are several times as fast as a regular expression."""

from collections.abc import Iterator
from string import ascii_letters, digits

_WORD_CHARACTERS = frozenset(ascii_letters + digits + "_")
_SEPARATORS = {code: " " for code in range(128) if chr(code) not in _WORD_CHARACTERS}
_SEPARATOR_BYTES = bytes(32 if code in _SEPARATORS else code for code in range(256))


def split_words(code: str) -> list[str]:
    """The identifiers and the numbers."""
    if code.isascii():
        return code.encode().translate(_SEPARATOR_BYTES).decode().split()
    return code.translate(_SEPARATORS).split()


def words_of(code: str) -> set[str]:
    return set(split_words(code))


def identifiers(code: str) -> set[str]:
    return {word for word in words_of(code) if word >= "A"}  # digits sort before every letter and `_`


def find_word(code: str, word: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """The offsets at which `word` stands as a whole identifier."""
    length = len(word)
    position = code.find(word, start, end)
    while position >= 0:
        after = position + length
        left, right = code[position - 1] if position else " ", code[after : after + 1]
        if not (right.isalnum() or right == "_" or left.isalnum() or left == "_"):
            yield position
        position = code.find(word, after, end)
