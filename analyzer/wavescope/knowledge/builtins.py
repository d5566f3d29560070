"""The types that C++ and the GPU toolkits bring, by one name each: `rules/builtins.toml`."""

import re
from functools import cache, cached_property

from msgspec import Struct

from wavescope.knowledge.loading import load_toml

_INTEGER = re.compile(r"(0x[\da-f]+|0b[01]+|\d+)([ul]*)")
_FLOATING = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?(f?)")
_VECTOR = re.compile(r"([a-z]+)([1-4])")
_KEYWORDS = frozenset({"unsigned", "signed", "long", "short", "int", "char"})


class Builtins(Struct, forbid_unknown_fields=True, dict=True):
    sources: list[str]
    integers: dict[str, int]  # their bits, from the lowest rank
    floating: list[str]
    containers: frozenset[str]
    others: str
    keep_type: frozenset[str]
    spellings: dict[str, list[str]]
    vector_elements: dict[str, str]
    other_vectors: dict[str, tuple[str, int]]
    values: dict[str, str]
    results: dict[str, str]
    methods: dict[str, dict[str, str]]

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset((*self.integers, *self.floating))

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        own = {name: name for name in (*self.integers, *self.floating, *self.containers, *self.other_vectors)}
        return own | {each: name for name, spellings in self.spellings.items() for each in spellings} | self.values

    def type_named(self, word: str) -> str:
        """The type that a word names, or that the toolkit's value of that name has; empty for any other word."""
        if _KEYWORDS.issuperset(words := word.split()):
            return _keyword_type(words)
        is_known = self.vector(word)[1] or re.fullmatch(self.others, word)
        return self._by_spelling.get(word, word if is_known else "")

    def vector(self, name: str) -> tuple[str, int]:
        """Its element and length; 0 for what is no vector."""
        if (parts := _VECTOR.fullmatch(name)) and parts[1] in self.vector_elements:
            return self.vector_elements[parts[1]], int(parts[2])
        return self.other_vectors.get(name, ("", 0))

    def function_result(self, name: str) -> str:
        if name.startswith("make_"):
            return self.type_named(name.removeprefix("make_"))
        return next((of for of, pattern in self.results.items() if re.fullmatch(pattern, name, re.VERBOSE)), "")

    def method_result(self, owner: str, name: str) -> str:
        return self.methods.get(owner, {}).get(name, "")


@cache
def builtins() -> Builtins:
    return load_toml("builtins.toml", Builtins)


def _keyword_type(words: list[str]) -> str:
    size = " ".join(word for word in words if word in ("long", "short", "char")) or "int"
    is_named = "unsigned" in words or ("signed" in words and size == "char")
    return f"{'unsigned' if 'unsigned' in words else 'signed'} {size}" if is_named else size


def is_unsigned(name: str) -> bool:
    return name.startswith("unsigned") or name == "bool"


def promoted(name: str) -> str:
    """Empty for what is no number."""
    table = builtins()
    if name in table.integers:
        return "int" if table.integers[name] < table.integers["int"] else name
    return name if name in table.floating else ""


def common_type(left: str, right: str) -> str:
    """The usual arithmetic conversions."""
    table, left, right = builtins(), promoted(left), promoted(right)
    if not (left and right):
        return ""
    higher = max(left, right, key=[*table.integers, *table.floating].index)
    # `long long` cannot hold every `unsigned long`.
    return "unsigned long long" if {left, right} == {"unsigned long", "long long"} else higher


def literal_type(text: str) -> str:
    if text in ("true", "false") or text.startswith("'"):
        return "char" if text.startswith("'") else "bool"
    text = text.lower().replace("'", "").lstrip("+- ")
    if number := _INTEGER.fullmatch(text):
        digits, suffix = number.groups()
        if len(digits) > 64:
            return ""
        is_decimal = digits[:2] not in ("0x", "0b")
        bits = int(digits, 10 if is_decimal else 0).bit_length()
        size = (
            "long long"
            if "ll" in suffix
            else "long"
            if "l" in suffix or bits > 32 - is_decimal * ("u" not in suffix)
            else "int"
        )
        needs_sign_bit = bits == (32 if size == "int" else 64)
        return f"unsigned {size}" if "u" in suffix or needs_sign_bit else size
    number = _FLOATING.fullmatch(text)
    return ("float" if number[1] else "double") if number else ""
