"""Follows a Makefile and those it includes."""

import re
from functools import partial

from wavescope.discover.build.make_commands import NO_COMPILER, Commands, Override, Rule
from wavescope.discover.build.make_syntax import (
    Assignment,
    Conditional,
    Expansion,
    Include,
    Recipe,
    RuleHead,
    Statement,
    TargetAssignment,
    Text,
    parse_make,
    split_outside_brackets,
)
from wavescope.discover.build.make_values import Expander, deferred
from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import Files, absolute, locate
from wavescope.discover.build.word_lists import (
    ANY,
    OFF,
    ON,
    UNKNOWN,
    Truth,
    Value,
    Word,
    as_boolean,
    either,
    is_exact,
    is_filled,
    negate,
    scalar,
    unsure,
)
from wavescope.discover.build.world import Vendor, World, compiler_vendor, named_vendor

# What make's built-in rules run.
_IMPLICIT_COMMAND = Text("$(CXX) $(CPPFLAGS) $(CXXFLAGS) $(LDFLAGS) $(LDLIBS)", 0)
_SHELL_COMMENT = re.compile(r"""\s#[^"']*\Z""")
_OVERRIDDEN = "!"  # before the name of a variable
_SIMPLE = ":"  # before the name of a variable: ON if `:=` defined it, OFF if `=` did, and empty once it is undefined


class MakeReader(Machine):
    def __init__(self, files: Files, world: World, entry: str) -> None:
        super().__init__(files, world, entry)
        self._expander = Expander(self)
        self._rules = [Rule(commands=[deferred(_IMPLICIT_COMMAND, "")]), Rule()]
        self._overrides: list[Override] = []
        self._nesting = 0  # of conditionals

    def read_entry(self) -> None:
        self.variables["CURDIR"] = self.variables["PWD"] = (Word(absolute(self.folder)),)
        for compiler in ("nvcc", "hipcc"):  # often left to the environment
            self.variables[compiler.upper()] = (Word(compiler, sure=False),)
        self._read_script(self.path)
        if self.world.defaults:
            Commands(self, self._rules, self._overrides, self._assign).record_compilations()
        for override in self._overrides:
            with self.reading(override.path):
                self.branch(None, partial(self._assign, override.assignment))
        for rule in self._rules:
            if rule.targets:  # make ignores a rule whose target is an empty variable
                self._use_rule(rule)

    def _read_script(self, script: str) -> None:
        if not self.too_deep():
            with self.reading(script):
                self._read(self.files.parsed(script, parse_make))

    def _read(self, statements: list[Statement]) -> None:
        for statement in statements:
            self.spend()
            match statement:
                case Assignment():
                    self._assign(statement)
                case TargetAssignment(targets, assignment):
                    self._overrides.append(Override(self._expand(targets), assignment, self.path, self.sure))
                case Conditional(test, operands, body, otherwise):
                    self._nesting += 1
                    self.branch(self._holds(test, operands), partial(self._read, body), partial(self._read, otherwise))
                    self._nesting -= 1
                case Include(names):
                    self._include(self._expand(names))
                case RuleHead(targets, prerequisites, pattern):
                    stem = scalar(self._expand(pattern)) or ANY if pattern else ""
                    self._rules.append(Rule(self._expand(targets), self._expand(prerequisites), stem))
                case Recipe(command):
                    text = _SHELL_COMMENT.sub("", command.text).lstrip("\t @+-")
                    for part in split_outside_brackets(Text(text, command.line), ";"):
                        words = deferred(part, self.path)
                        self._rules[-1].commands.append(words if self.sure else unsure(words))
                case Expansion(call):
                    self.mention(self._expand(call))

    def _expand(self, source: Text) -> Value:
        return self._expander.text(source, self.path)

    def _assign(self, assignment: Assignment) -> None:
        spelled_name, operator, source, overrides = assignment
        name = scalar(self._expand(Text(spelled_name, source.line)))
        if name is None:
            self.mention(self._expand(source))
            return
        if overrides:
            self.variables[_OVERRIDDEN + name] = (Word(ON),)
        is_fixed = not overrides and is_filled(self.variables.get(_OVERRIDDEN + name, ()))
        self.branch(negate(is_fixed), partial(self._store, name, operator, source))

    def _store(self, name: str, operator: str, source: Text) -> None:
        old, flavour = self.variables.get(name), self.variables.get(_SIMPLE + name, ())
        is_simple = operator.startswith(":") or (operator == "+=" and is_filled(flavour))
        value = self._expand(source) if is_simple else deferred(source, self.path)
        if operator == "undefine":
            self.variables[name] = self.variables[_SIMPLE + name] = ()
            return
        if not flavour or operator not in ("+=", "?="):
            self.variables[_SIMPLE + name] = (Word(ON if is_simple else OFF),)
        if operator == "+=":
            is_mixed = is_simple is None and any(word.text == ON for word in flavour)
            value = (old or ()) + (either([value, self._expand(source)]) if is_mixed else value)
        elif operator == "!=":
            value = UNKNOWN
        elif operator == "?=" and flavour:
            value = old or () if is_exact(flavour) else either([old or (), value])
        elif self._is_setting(value):
            value = self.option(name, value) if operator == "?=" or not self._nesting else value
        elif operator == "?=" and not self.world.defaults:
            value = either([value, UNKNOWN]) if len(value) != 1 or "/" not in value[0].text else value
        self.spend(len(value) // 16)
        self.variables[name] = value

    @staticmethod
    def _is_setting(value: Value) -> bool:
        """Whether this is the kind of value that `make NAME=...` overrides: yes, no, or a backend's name."""
        return bool(value) and (as_boolean(scalar(value) or "?") is not None or named_vendor(value) is not None)

    def _holds(self, test: str, operands: Text) -> Truth:
        spelled = operands.text.strip()
        if test.endswith("def"):
            name = scalar(self._expand(operands)) or ""
            truth = is_filled(self.tested(name, self.lookup(name)))
        else:
            if spelled.startswith("("):
                sides = split_outside_brackets(Text(spelled[1:-1], operands.line), ",")
            else:
                sides = split_outside_brackets(Text(spelled, operands.line), " ")
            truth = self.equal(*map(self._operand, sides)) if len(sides) == 2 else None
        return negate(truth) if test.startswith("ifn") else truth

    def _operand(self, source: Text) -> Value:
        return self.tested(source.text.strip(" $(){}\"'"), self._expand(source))

    def _include(self, names: Value) -> None:
        for word in names:
            scripts = [path for path in self.files.glob(locate(self.folder, word.text)) if path in self.files.scripts]
            for script in scripts if word.text.strip(ANY) else ():
                if script != self.path:
                    self.branch((word.sure and len(scripts) == 1) or None, partial(self._read_script, script))

    def _use_rule(self, rule: Rule) -> None:
        """A rule that runs only the other vendor's compiler is no part of this build."""
        commands = [words for words in map(self._expander.words, rule.commands) if words]
        compilers = [self._compilers(words) for words in commands]
        vendors = {vendor for found in compilers for vendor in found}
        if (vendors and self.world.vendor not in vendors) or any(words[0].text == OFF for words in commands):
            return
        # `%.o: %.cu` builds only the objects that something else asks for.
        if not any(re.search(r"%[\w.]*\.o\b", word.text) for word in rule.targets):
            self.mention(rule.prerequisites)
        for words, found in zip(commands, compilers, strict=True):
            if words[0].text not in NO_COMPILER and (not found or self.world.vendor in found):
                self.use_arguments(words, gpu_compiler=bool(found))
                if found:
                    self.use_toolchain(self.world.vendor, found[self.world.vendor])

    @staticmethod
    def _compilers(command: Value) -> dict[Vendor, Word]:
        if command[0].text in NO_COMPILER:
            return {}
        return {vendor: word for word in command if (vendor := compiler_vendor(word.text))}
