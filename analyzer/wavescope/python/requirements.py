"""Finds the NVIDIA-only packages that a project asks for in requirements files, pyproject.toml and setup.py."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator

from wavescope.knowledge.python import Package, python_table
from wavescope.python.modules import Module
from wavescope.python.notes import Notes
from wavescope.python.strings import Text, file_and_offset
from wavescope.python.usage import Presence
from wavescope.python.values import Alternative, Entries, Values, elements, only
from wavescope.syntax.text import Span

_LINE = re.compile(r"^[ \t]*+([^#\s]++(?:[ \t]++[^#\s\\]++)*+)", re.MULTILINE)
_TOML_TOKEN = re.compile(
    r"""^[ \t]*\[+(?P<table>[^][\n]+)\]|^[ \t]*"?(?P<key>[\w.-]+)"?[ \t]*=|\#.*"""
    r"""|"(?P<text>[^"\n]*)"|'(?P<raw>[^'\n]*)'""",
    re.MULTILINE,
)
_REQUIRED = (("project", "dependencies"), ("build-system", "requires"))
_OPTIONAL_TABLE = re.compile(r"optional-dependencies|dependency-groups|poetry\.group")
_CUDA_RELEASE = re.compile(r"cu\d+")
_OPTIONAL = "an optional dependency"


def observe_list(path: str, text: str, lists: Collection[str], notes: Notes) -> None:
    """`lists` are all the files of this kind."""
    found = _in_toml(text) if path.endswith(".toml") else ((x.span(1), x[1], "") for x in _LINE.finditer(text))
    for span, requirement, guard in found:
        if package := python_table().required(requirement):
            guard = guard or _for_nvidia_only(path, lists)
            _add(
                package,
                requirement,
                Span(path, *span),
                Presence(notes.platforms.nvidia, guard) if guard else None,
                notes,
            )


def _add(package: Package, requirement: str, place: Span, presence: Presence | None, notes: Notes) -> None:
    use = notes.add("requirement", package.id, [place], presence or Presence(notes.platforms.all), {})
    use.detail = requirement.partition(";")[0].strip()


def _for_nvidia_only(path: str, lists: Collection[str]) -> str:
    """A list that is named for another vendor, in a project that has one for AMD."""
    table, stem = python_table(), posixpath.basename(path).rpartition(".")[0].replace("-", "_")
    if not (table.amd_twins(stem) or table.is_for_others(stem) or _CUDA_RELEASE.search(stem)):
        return ""
    return next((f"{each} is there for AMD" for each in sorted(lists, key=len) if table.is_for_amd(each)), "")


def _in_toml(text: str) -> Iterator[tuple[tuple[int, int], str, str]]:
    """By tokens, since a TOML parser keeps no positions."""
    table = key = ""
    for token in _TOML_TOKEN.finditer(text):
        guard = _OPTIONAL if _OPTIONAL_TABLE.search(table) else ""
        if token["table"]:
            table = token["table"].strip()
        elif token["key"]:
            key = token["key"]
            if "poetry" in table and table.endswith("dependencies"):
                is_optional = "optional" in text[token.end() :].partition("\n")[0]
                yield token.span("key"), key, _OPTIONAL if is_optional else guard
        elif (written := token["text"] or token["raw"]) and (guard or (table, key) in _REQUIRED):
            yield token.span(), written, guard


def observe_setup(module: Module, notes: Notes) -> None:
    evaluator = notes.evaluator
    for call in filter(None, (site.call() for site in module.mentions("setup"))):
        assert isinstance(call.node, ast.Call)
        given = evaluator.arguments_at(call)
        required = elements(given.get("install_requires") + given.get("setup_requires"))
        for each, guard in (
            *((x, "") for x in required),
            *((x, _OPTIONAL) for x in _extras(given.get("extras_require"))),
        ):
            if isinstance(each.value, Text) and each.origin and (package := python_table().required(each.value)):
                number, start = file_and_offset(each.value.places[0])
                if number == module.number:
                    on = notes.platforms.nvidia if guard else each.on & evaluator.condition(call).on
                    presence = Presence(on, guard or "asked for only where NVIDIA's toolkit is found")
                    _add(package, each.value, Span(module.path, start, start + len(each.value)), presence, notes)


def _extras(groups: Values) -> Iterator[Alternative]:
    for value, on, *_ in groups:
        for listed in value.entries.values() if isinstance(value, Entries) else ():
            yield from only(elements(listed), on)
