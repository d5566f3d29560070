"""Follows a CMake project from one CMakeLists.txt."""

import posixpath
import re
from functools import partial

from wavescope.discover.build import cmake_variables
from wavescope.discover.build.cmake_properties import set_properties
from wavescope.discover.build.cmake_scopes import Directory, Scopes
from wavescope.discover.build.cmake_syntax import Command, parse_cmake
from wavescope.discover.build.cmake_targets import use_build_command
from wavescope.discover.build.cmake_values import Condition, expand
from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import Files, absolute, locate
from wavescope.discover.build.word_lists import ANY, UNKNOWN, Value, Word, either, is_exact, texts, unsure
from wavescope.discover.build.world import World

_INERT = re.compile(r"message|install|cmake_(minimum_required|policy)|mark_as_advanced|add_(test|dependencies)")
_EXPORTS_MACROS = re.compile(r"target_compile_definitions\s*\(\s*\S+\s+(?:PUBLIC|INTERFACE)", re.IGNORECASE)


class CMakeReader(Machine):
    def __init__(self, files: Files, world: World, entry: str) -> None:
        super().__init__(files, world, entry)
        self._routines: dict[str, list[tuple[str, Command]]] = {}  # several if an unknown condition chooses
        self._open_scripts: list[str] = []
        self._calls: list[int] = []
        self._scopes = Scopes(self)
        for name, value in list(self.variables.items()):
            if not value:
                cmake_variables.unset(self, name)

    def read_entry(self) -> None:
        self._set_folder("CMAKE_SOURCE_DIR", self.folder)
        self._read_directory(self.path)
        if self.world.defaults:
            self._scopes.record_compilations()

    def _set_folder(self, name: str, folder: str) -> None:
        self.variables[name] = (Word(absolute(folder)),)

    def _read_directory(self, script: str) -> None:
        if not self.files.concerns_gpu(posixpath.dirname(script)) and not _EXPORTS_MACROS.search(
            self.files.text(script)
        ):
            return
        outer, self.folder = self.folder, posixpath.dirname(script)
        parent = cmake_variables.enter_scope(self)
        self._set_folder("CMAKE_CURRENT_SOURCE_DIR", self.folder)
        above = self._scopes.directory
        self._scopes.directory = Directory(self.folder, above.properties.copy())
        self._read_script(script)
        self._scopes.directory.variables, self._scopes.directory = self.variables, above
        cmake_variables.leave_scope(self, parent)
        self.folder = outer

    def _read_script(self, script: str) -> None:
        if script in self._open_scripts or self.too_deep():
            return
        outer = self.lookup("CMAKE_CURRENT_LIST_DIR")
        self._set_folder("CMAKE_CURRENT_LIST_DIR", posixpath.dirname(script))
        self._open_scripts.append(script)
        with self.reading(script):
            self.block("return", partial(self._read, self.files.parsed(script, parse_cmake)))
        self._open_scripts.pop()
        self.variables["CMAKE_CURRENT_LIST_DIR"] = outer

    def _read(self, commands: list[Command]) -> None:
        for command in commands:
            self.spend()
            name = command.name
            if name == "if":
                truth = Condition(self, command.arguments).evaluate()
                self.branch(truth, partial(self._read, command.body), partial(self._read, command.otherwise))
            elif name == "while":
                self._loop(command, "", UNKNOWN)
            elif name == "block":
                self._read_block(command)
            elif name in ("function", "macro") and command.arguments:
                routine = command.arguments[0].text.lower()
                self._routines[routine] = [
                    *([] if self.sure else self._routines.get(routine, [])[-1:]),
                    (self.path, command),
                ]
            elif name in ("return", "break", "continue"):
                self._jump(command)
            elif command.arguments or name in self._routines:
                self._invoke(command)

    def _read_block(self, command: Command) -> None:
        words = [argument.text for argument in command.arguments]
        if "SCOPE_FOR" in words and "VARIABLES" not in words:
            self._read(command.body)
            return
        parent = cmake_variables.enter_scope(self)
        self._read(command.body)
        for name in words[words.index("PROPAGATE") + 1 :] if "PROPAGATE" in words else ():
            self.variables[cmake_variables.PARENT + name] = self.lookup(name)
        cmake_variables.leave_scope(self, parent)

    def _jump(self, command: Command) -> None:
        for argument in command.arguments[1:]:  # return(PROPAGATE ...)
            self.variables[cmake_variables.PARENT + argument.text] = self.lookup(argument.text)
        self.jump("return" if command.name == "return" else "break" if command.name == "break" else "continue")

    def _invoke(self, command: Command) -> None:
        name = command.name
        if _INERT.fullmatch(name):
            return
        arguments: list[Value] = []
        for argument in command.arguments:
            value = expand(self, argument)
            arguments += [value] if argument.quoted or not is_exact(value) else [(word,) for word in value]
        words = tuple(word for value in arguments for word in value)
        if name in self._routines:
            first, last = self._routines[name][0], self._routines[name][-1]
            self.branch(
                first is last or None, partial(self._call, *first, arguments), partial(self._call, *last, arguments)
            )
        elif not words:
            return
        elif name == "foreach":
            self._loop(command, words[0].text, self._loop_items(words[1:]))
        elif name in ("include", "add_subdirectory"):
            self._enter(name, words[0].text)
        elif not cmake_variables.assign(self, name, arguments):
            if self.world.defaults:
                set_properties(self, self._scopes, name, arguments)
            if not use_build_command(self, name, words):
                cmake_variables.pass_to_unknown(self, words)

    def _enter(self, command: str, name: str) -> None:
        if command == "add_subdirectory":
            pattern = locate(self.folder, f"{name}/CMakeLists.txt")
        else:
            pattern = locate(self.folder, name) if "." in name or "/" in name else f"{ANY}/{name}.cmake"
        if pattern in self.files.scripts:
            scripts = [pattern]
        else:
            scripts = [path for path in self.files.glob(pattern) if path in self.files.scripts and name.strip(ANY)]
        read = self._read_script if command == "include" else self._read_directory
        for script in scripts:
            self.branch((len(scripts) == 1 and ANY not in name) or None, partial(read, script))

    def _loop_items(self, words: Value) -> Value:
        keywords = texts(words[:2])
        if keywords[:1] == ["RANGE"] or keywords == ["IN", "ZIP_LISTS"]:
            cmake_variables.pass_to_unknown(self, words)
            return UNKNOWN
        if keywords[:1] != ["IN"]:
            return words
        items: list[Word] = []
        mode = ""
        for word in words[1:]:
            if word.text in ("LISTS", "ITEMS"):
                mode = word.text
            else:
                items += self.lookup(word.text) if mode == "LISTS" else (word,)
        return tuple(items)

    def _loop(self, command: Command, variable: str, items: Value) -> None:
        def one_round(item: Value) -> None:
            self.variables[variable] = item
            self._read(command.body)

        self.for_each(items, one_round)

    def _call(self, script: str, routine: Command, arguments: list[Value]) -> None:
        if self._calls.count(id(routine)) > 1 or self.too_deep():  # recursion, whose end is mostly unknown
            cmake_variables.pass_to_unknown(self, tuple(word for value in arguments for word in value))
            return
        parent = cmake_variables.enter_scope(self) if routine.name == "function" else None
        parameters = [parameter.text for parameter in routine.arguments[1:]]
        bound = self._bind(parameters, arguments)
        shadowed = {name: self.variables.get(name, UNKNOWN) for name in bound}
        self.variables.update(bound)
        self._calls.append(id(routine))
        try:
            with self.reading(script):
                if parent is None:  # a macro's return() leaves its caller
                    self._read(routine.body)
                else:
                    self.block("return", partial(self._read, routine.body))
        finally:
            self._calls.pop()
        if parent is None:
            self.variables.update(shadowed)
        else:
            cmake_variables.leave_scope(self, parent)

    def _bind(self, parameters: list[str], arguments: list[Value]) -> dict[str, Value]:
        everything = tuple(word for value in arguments for word in value)
        bound = {"ARGV": everything, "ARGN": tuple(word for value in arguments[len(parameters) :] for word in value)}
        # A list of unknown length shifts whatever follows it.
        shifted = next((index for index, value in enumerate(arguments) if len(value) > 1 and not is_exact(value)), None)
        for index in range(max(len(parameters), 4)):
            value = arguments[index] if index < len(arguments) else UNKNOWN
            if shifted is not None and index > shifted:
                value = either([value, unsure(arguments[shifted])])
            bound[f"ARGV{index}"] = value
            if index < len(parameters):
                bound[parameters[index]] = value
        if shifted is not None and shifted < len(parameters):
            bound["ARGN"] += unsure(arguments[shifted])
        return bound
