"""Finds the row of `rules/fixes/ptx.toml` for an instruction."""

import re
from functools import lru_cache
from string import Template
from typing import NamedTuple

from wavescope.knowledge.fixes import ptx_table

_ACCESSES = frozenset({"ld", "ldu", "st", "atom", "red", "prefetch", "prefetchu"})
_ORDERED = _ACCESSES | {"fence", "membar", "bar", "barrier"}
_ORDERS = ("relaxed", "acquire", "release", "acq_rel")
_SCOPES = ("cta", "gl", "gpu", "sys")
_HINT = re.compile(r"global|weak|n[ac]|c[agsv]|lu|w[bt]|L[12](::\w+)?")
_BYPASSES_CACHE = frozenset({"cg", "cv", "wt"})
_VECTOR = re.compile(r"v([248])")


class Untranslatable(Exception):
    """Says why, in words that follow "it is left because"."""


class Form(NamedTuple):
    code: str  # with `$1`, `$2`, ... and `$p` still to fill in
    types: list[str]  # of the destination and of each source
    vector: int
    flushes: bool  # denormal inputs and results to zero
    lanes: bool


def without_hints(mnemonic: str, is_volatile: bool) -> str:
    """As the table spells it."""
    opcode, *parts = mnemonic.split(".")
    hints = {part for part in parts if _HINT.fullmatch(part)} if opcode in _ACCESSES else set()
    dropped = {"sync", "aligned", "ftz", *hints, *((*_ORDERS, *_SCOPES) if opcode in _ORDERED else ())}
    kept = [part for part in parts if part not in dropped and not _VECTOR.fullmatch(part)]
    if opcode in ("ld", "st") and "volatile" not in kept:
        # A volatile statement without a hint may well be polling.
        is_fresh = hints & _BYPASSES_CACHE or (is_volatile and hints <= {"global", "weak"})
        kept[:0] = ["atomic"] if set(_ORDERS) & set(parts) else ["volatile"] if is_fresh else []
    return ".".join(["ld" if opcode == "ldu" else opcode, *kept])


@lru_cache(maxsize=4096)
def form_of(mnemonic: str, operands: int, is_volatile: bool) -> Form:
    table, parts, plain = ptx_table(), mnemonic.split("."), without_hints(mnemonic, is_volatile)
    vector = next((int(found[1]) for part in parts if (found := _VECTOR.fullmatch(part))), 0)
    order, scope = (next((part for part in parts if part in words), "") for words in (_ORDERS, _SCOPES))
    for row in table.instructions:
        if not (found := re.fullmatch(row.match, plain)):
            continue
        named = _named_types([part for part in parts if part in table.types])
        sources = max(map(int, re.findall(r"\$(\d)", row.code)), default=0)
        types = [named.get(each, each) for each in row.types.split() or "T" * (sources + 1)]
        if len(types) - (types[0] == "-") != operands or (vector and "$V" not in row.code):
            continue
        if "ftz" in parts and "approx" not in parts and not {"f32", "f32x2", "f64"} & set(types):
            continue
        words = {name: table.words.get(f"{name}.{text}", text) for name, text in found.groupdict().items() if text}
        words |= {letter: table.types[name] for letter, name in named.items() if name in table.types}
        words["V"] = f"ptx_vector<{words['T']}, {vector}>" if vector else words.get("T", "")
        words["order"] = table.words[f"order.{order or 'relaxed'}"]
        words |= {name: table.words[f"{name}.{scope or 'gpu'}"] for name in ("scope", "fence")}
        return Form(Template(row.code).safe_substitute(words), types, vector, "ftz" in parts, row.lanes)
    raise Untranslatable(f"`{mnemonic}` has no plain equivalent")


def _named_types(types: list[str]) -> dict[str, str]:
    if not types:
        return {}
    last = types[-1]
    named = {"T": last, "F": types[0], "U": re.sub("^s", "u", last)}
    return named | ({"W": f"{last[0]}{2 * int(last[1:])}"} if last[1:].isdigit() else {})
