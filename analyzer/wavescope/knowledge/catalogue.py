"""What becomes of a CUDA symbol or header on ROCm."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, structs

from wavescope.knowledge.api_tables import ApiRow, examined_releases, table_names, table_row
from wavescope.knowledge.libraries import (
    ArgumentRule,
    Caveat,
    Gap,
    Library,
    all_libraries,
    find_library,
    library_of_header,
    library_of_name,
)
from wavescope.knowledge.targets import Target, Version, parse_version, version_text, within_releases
from wavescope.model import ApiVerdict


class ApiFact(Struct, frozen=True, kw_only=True):
    """The verdict on one name, for one ROCm release."""

    name: str
    library: Library
    verdict: ApiVerdict
    hip: str = ""
    note: str = ""
    listed: bool = True  # false for a name that is taken for the library's by its prefix alone
    arguments: tuple[int, ...] = ()  # for `differs`: the argument counts at which a rename is enough
    needs_rocm: str = ""  # the later release that has it
    argument: ArgumentRule | None = None
    gap: Gap | None = None
    caveat: Caveat | None = None

    def caveat_on(self, target: Target) -> Caveat | None:
        return self.caveat if self.caveat and self.caveat.without not in target.features else None


class TargetAnswer(Struct, frozen=True):
    verdict: ApiVerdict
    replacement: str
    note: str


class SymbolExplanation(Struct, frozen=True, kw_only=True):
    word: str
    kind: Literal["symbol", "header", "library"]
    library: str
    library_replacement: str
    library_note: str
    targets: dict[str, TargetAnswer]
    sources: tuple[str, ...]


def symbol_fact(name: str, rocm: Version) -> ApiFact | None:
    """The verdict on a function, type or constant, written in full: `cublasSgemm`, `nvcuda::wmma::fragment`."""
    library = library_of_name(name)
    if library is None:
        return None
    if library.catalogued and name.partition("::")[0] not in library.members:
        row = table_row(library.id, name)
        if row is None:
            note = f"The {library.name} headers that the catalogue was made from do not declare it."
            return ApiFact(name=name, library=library, verdict="unknown", note=note, listed=False)
        return _shipped(_from_row(row, library, rocm), rocm)
    if library.kind == "same-api" and not library.gap_of(name):
        return _shipped(ApiFact(name=name, library=library, verdict="renamed", hip=name.replace(*library.rename)), rocm)
    listed = name.partition("::")[0] in library.members
    return ApiFact(name=name, library=library, verdict="absent", gap=library.gap_of(name), listed=listed)


def header_fact(header: str, rocm: Version) -> ApiFact | None:
    found = library_of_header(header)
    if found is None:
        return None
    library, hip = found
    gap = library.gap_of(header)
    if not hip or (gap and not library.catalogued):
        return ApiFact(name=header, library=library, verdict="absent", gap=gap)
    return _shipped(ApiFact(name=header, library=library, verdict="renamed", hip=hip), rocm)


def _from_row(row: ApiRow, library: Library, rocm: Version) -> ApiFact:
    fact = ApiFact(name=row.name, library=library, verdict=row.verdict, hip=row.hip, note=row.note)
    if row.verdict == "absent":
        nearest = library.counterparts.get(row.name.removesuffix("_v2"), "")
        return structs.replace(fact, hip=nearest, gap=library.gap_of(row.name))
    if not within_releases(rocm, row.since):
        # A release between two examined ones may or may not have the name.
        since = parse_version(row.since)
        lacks = rocm in examined_releases() or any(rocm < release < since for release in examined_releases())
        note = f"{row.hip} is first seen in ROCm {row.since}."
        return structs.replace(fact, verdict="absent" if lacks else "unknown", note=note, needs_rocm=row.since)
    arguments = tuple(int(count) for count in row.arguments.split(",") if count)
    rules = (rule for rule in library.argument if row.name in rule.places)
    argument = next((rule for rule in rules if within_releases(rocm, rule.since, rule.before)), None)
    return structs.replace(fact, arguments=arguments, argument=argument, caveat=library.caveat_of(row.name, rocm))


def _shipped(fact: ApiFact, rocm: Version) -> ApiFact:
    """A rename is not enough while ROCm does not ship the library that has the name."""
    library = fact.library
    if fact.verdict == "absent" or within_releases(rocm, library.since):
        return fact
    note = f"{library.replacement} is part of ROCm from {library.since}; before that it is a separate install."
    return structs.replace(fact, verdict="absent", note=note, needs_rocm=library.since)


def explain_symbol(word: str, targets: Iterable[Target], rocm: Version) -> SymbolExplanation | None:
    """The answer per target for a symbol, a header or a library's name; `None` for any other word."""
    word = word.strip().strip('<>"').removesuffix("()").removeprefix("::")
    name = f"nvcuda::{word}" if word.startswith("wmma::") else word
    library = find_library(word)
    fact = symbol_fact(name, rocm)
    if library and not (fact and fact.hip and library.catalogued):
        return _explanation(word, "library", library, {target.id: _library_answer(library, rocm) for target in targets})
    kind: Literal["symbol", "header"] = "symbol"
    if fact is None or (fact.library.catalogued and not fact.listed):
        kind, fact = "header", header_fact(word, rocm)
    if fact is None:
        return None
    return _explanation(
        word, kind, fact.library, {target.id: answer_for(fact, target) for target in targets}, fact.caveat
    )


def _explanation(
    word: str,
    kind: Literal["symbol", "header", "library"],
    library: Library,
    answers: dict[str, TargetAnswer],
    caveat: Caveat | None = None,
) -> SymbolExplanation:
    return SymbolExplanation(
        word=word,
        kind=kind,
        library=library.name,
        library_replacement=library.replacement,
        library_note=library.note,
        targets=answers,
        sources=_sources(library) + ((caveat.source,) if caveat else ()),
    )


def _sources(library: Library) -> tuple[str, ...]:
    if not library.catalogued:
        return library.sources
    first, *_, last = map(version_text, examined_releases())
    return f"NVIDIA's {library.name} headers against AMD's declarations for ROCm {first} to {last}", *library.sources


def answer_for(fact: ApiFact, target: Target) -> TargetAnswer:
    if caveat := fact.caveat_on(target):
        return TargetAnswer("differs", fact.hip, f"{fact.note} {caveat.effect} {caveat.advice}".strip())
    if rule := fact.argument:
        return TargetAnswer("differs", fact.hip, f"{rule.effect} {rule.advice}")
    advice = fact.gap.advice if fact.gap else fact.library.rewrites.get(fact.name, "")
    return TargetAnswer(fact.verdict, fact.hip, f"{fact.note} {advice}".strip())


def _library_answer(library: Library, rocm: Version) -> TargetAnswer:
    if library.kind == "other-api":
        return TargetAnswer("absent", library.replacement, "")
    fact = _shipped(ApiFact(name=library.name, library=library, verdict="renamed"), rocm)
    if not library.catalogued or fact.note:
        return TargetAnswer(fact.verdict, library.replacement, fact.note)
    facts = [symbol_fact(name, rocm) for name in table_names(library.id)]
    renamed = sum(1 for fact in facts if fact and fact.verdict == "renamed")
    note = f"{renamed} of its {len(facts)} names port by renaming."
    return TargetAnswer("renamed", library.replacement, note)


def known_names() -> list[str]:
    """Library names and catalogued symbols, for suggesting what a mistyped word meant."""
    catalogued = [library.id for library in all_libraries() if library.catalogued]
    return [library.id for library in all_libraries()] + [name for id_ in catalogued for name in table_names(id_)]
