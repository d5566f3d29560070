"""Finds the row of `rules/fixes/ptx.toml` for an instruction."""

import re
from string import Template
from typing import NamedTuple

from wavescope.knowledge.fixes import ptx_table

_ACCESSES = frozenset({"ld", "ldu", "st", "atom", "red", "prefetch", "prefetchu"})
_ORDERED = _ACCESSES | {"fence", "membar", "bar", "barrier"}
_ORDERS = ("relaxed", "acquire", "release", "acq_rel")
_SCOPES = ("cta", "gl", "gpu", "sys")
_HINT = re.compile(r"global|weak|n[ac]|c[agsv]|lu|w[bt]|L[12](::(?!cache_hint)\w+)?")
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


def form_of(mnemonic: str, operands: int, is_volatile: bool) -> Form:
    opcode, *parts = mnemonic.split(".")
    vector = next((int(found[1]) for part in parts if (found := _VECTOR.fullmatch(part))), 0)
    order, scope = (next((part for part in parts if part in words), "") for words in (_ORDERS, _SCOPES))
    dropped = {"sync", "aligned", "ftz", f"v{vector}", *((order, scope) if opcode in _ORDERED else ())}
    hints = {part for part in parts if _HINT.fullmatch(part)} if opcode in _ACCESSES else set()
    kept = [part for part in parts if part not in dropped and part not in hints]
    if opcode in ("ld", "st") and "volatile" not in kept:
        # A volatile statement without a hint may well be polling.
        is_fresh = hints & _BYPASSES_CACHE or (is_volatile and hints <= {"global", "weak"})
        kept[:0] = ["atomic"] if order else ["volatile"] if is_fresh else []
    table, plain = ptx_table(), ".".join(["ld" if opcode == "ldu" else opcode, *kept])
    for row in table.instructions:
        if not (found := re.fullmatch(row.match, plain)):
            continue
        named = _named_types([part for part in kept if part in table.types])
        sources = max(map(int, re.findall(r"\$(\d)", row.code)), default=0)
        types = [named.get(each, each) for each in row.types.split() or "T" * (sources + 1)]
        if len(types) - (types[0] == "-") != operands or (vector and "$V" not in row.code):
            continue
        if "ftz" in parts and "approx" not in parts and not {"f32", "f64"} & set(types):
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
