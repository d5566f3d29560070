"""Reads what a Visual Studio project gives NVIDIA's build customization. Conditions are not followed."""

import re
from typing import NamedTuple
from xml.parsers import expat

from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import Unreadable
from wavescope.discover.build.word_lists import Word, concatenate
from wavescope.knowledge.build import build_table

_CUSTOMIZATION = re.compile(r"CUDA[^\\/]*\.props", re.IGNORECASE)
_LIBRARY = re.compile(r"([\w-]+)\.lib", re.IGNORECASE)


class Element(NamedTuple):
    parent: str
    name: str
    text: str  # or for an import, the file that it names
    line: int


def parse_project(text: str) -> list[Element]:
    """Each line of an element's text is an entry of its own."""
    parser, open_elements, found = expat.ParserCreate("utf-8"), ["", ""], list[Element]()

    def start(name: str, attributes: dict[str, str]) -> None:
        open_elements.append(name)
        if name == "Import":
            take(attributes.get("Project", ""))

    def take(content: str) -> None:
        if content.strip():
            found.append(Element(open_elements[-2], open_elements[-1], content.strip(), parser.CurrentLineNumber))

    def refuse(*_: object) -> None:
        raise Unreadable("not a Visual Studio project: it has a document type")

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: open_elements.pop()
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = take, refuse
    try:
        parser.Parse(text.encode(), True)
    except expat.ExpatError as error:
        raise Unreadable(f"not valid XML: {error}") from error
    return found


class ProjectReader(Machine):
    def read_entry(self) -> None:
        for parent, name, text, line in self.files.parsed(self.path, parse_project):
            self.spend()
            words = concatenate([text], self.path, line)
            if name == "Import" and (customization := _CUSTOMIZATION.search(text)):
                self.use("toolchain", (Word(customization[0], True, self.path, line),))
            elif name == "AdditionalDependencies":
                self.use("library", tuple(Word(each, True, self.path, line) for each in _LIBRARY.findall(text)))
            elif parent in ("CudaCompile", "CudaLink") and name in ("CodeGeneration", "AdditionalOptions"):
                self.use("flag", words)
            elif parent == "CudaCompile" and text == "true" and (flag := build_table().msbuild_switches.get(name)):
                self.use("flag", (Word(flag, True, self.path, line),))
