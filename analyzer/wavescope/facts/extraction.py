"""Turns a file's text into its facts."""

from collections.abc import Iterator, Mapping

from wavescope import limits
from wavescope.facts.literals import Literals
from wavescope.facts.references import innermost_branch, launches, references
from wavescope.facts.schema import Comment, FileFacts, Function, Problem
from wavescope.model import FunctionKind
from wavescope.syntax.attributes import Attribute, blank_attributes
from wavescope.syntax.brackets import nests_deeper
from wavescope.syntax.directives import Branch, Macro, join_lines, read_directives, without_directives
from wavescope.syntax.heads import arity_range
from wavescope.syntax.masking import mask
from wavescope.syntax.outline import ANONYMOUS, Definition, outline
from wavescope.syntax.source_templates import without_markup
from wavescope.syntax.words import identifiers

_NEVER_IN_CODE = "@`\x1b"  # the last starts a terminal's colour code


def extract_template_facts(text: str, attributes: Mapping[str, Attribute]) -> FileFacts:
    code, count = without_markup(text)
    facts = extract_facts(code, attributes)
    unknown = f", without what its markup adds in {count} place{'s' * (count != 1)}" if count else ""
    facts.problems.insert(0, Problem(f"a template, read as it stands{unknown}"))
    return facts


def extract_facts(text: str, attributes: Mapping[str, Attribute]) -> FileFacts:
    masked = mask(text)
    code = masked.code
    directives = read_directives(code, text)
    names = identifiers(code)
    facts = FileFacts(
        code=code,
        literals=Literals.pack(masked.strings),
        characters=Literals.pack(masked.characters),
        names=sorted(names),
        branches=directives.branches,
        macros=directives.macros,
        undefines=directives.undefines,
        includes=directives.includes,
        directive_spans=directives.spans,
        suppressions=[_comment(code, start, comment) for start, comment in masked.comments.items()],
        problems=[Problem(reason) for reason in dict.fromkeys(masked.problems + directives.problems)],
    )
    if reason := _beyond_limits(code):
        facts.problems.append(Problem(f"{reason}; only rules that read tokens were applied"))
        return facts
    facts.launches = launches(code, names)
    plain = without_directives(code, directives)
    bare = blank_attributes(plain, names, attributes)
    found = outline(bare)
    if found.problem_at is not None:
        line = _line(code, found.problem_at)
        facts.problems.append(Problem(f"the bracket on line {line} has no partner", line))
    facts.declarations = found.declarations
    functions = [describe_function(each, plain, bare, facts.branches, attributes) for each in found.definitions]
    facts.problems += _doubts(functions, code, bare)
    functions += [_describe_macro(macro, code, facts.branches) for macro in directives.macros]
    facts.functions = sorted(functions, key=lambda function: function.start)
    return facts


def _line(code: str, offset: int) -> int:
    return code.count("\n", 0, offset) + 1


def _comment(code: str, start: int, text: str) -> Comment:
    line = _line(code, start)
    return Comment(line, line + text.count("\n"), text, bool(code[code.rfind("\n", 0, start) + 1 : start].strip()))


def _beyond_limits(code: str) -> str:
    if len(code) > limits.MAX_PARSED_BYTES and len(code) - code.count(" ") > limits.MAX_PARSED_BYTES:
        return f"more than {limits.MAX_PARSED_BYTES >> 20} MiB of code"
    if nests_deeper(code, limits.MAX_BRACKET_DEPTH):
        return f"brackets nest more than {limits.MAX_BRACKET_DEPTH} deep"
    return ""


def describe_function(
    definition: Definition, plain: str, bare: str, branches: list[Branch], attributes: Mapping[str, Attribute]
) -> Function:
    """`plain` is the code without directives, and `bare` the same without attribute macros."""
    head = definition.head
    start = _start_with_attributes(plain, bare, definition.start)
    words = identifiers(plain[start : head.callee_start])
    spaces = {space for word in words if word in attributes for space in attributes[word].spaces}
    kind: FunctionKind = "kernel" if "__global__" in spaces else "device" if "__device__" in spaces else "host"
    scope = "::".join(filter(None, (definition.scope, head.qualifier)))
    fewest, most = arity_range(bare, head.parameters_start)
    return Function(
        name=head.callee,
        scope=scope,
        kind=kind,
        start=start,
        name_start=head.callee_start,
        body_start=definition.body_start,
        end=definition.end,
        references=references(plain, head.parameters_start + 1, definition.end, branches),
        fewest_arguments=fewest,
        most_arguments=most,
        is_host_too="__host__" in spaces,
        is_method=definition.in_class or bool(head.qualifier),
        is_template=head.is_template,
        is_static=("static" in words and not definition.in_class) or ANONYMOUS in scope,
    )


def _start_with_attributes(plain: str, bare: str, start: int) -> int:
    """The outline begins a function after its leading attribute macros, which are blank to it."""
    blank_from = start
    while blank_from and bare[blank_from - 1].isspace():
        before = bare[max(blank_from - 256, 0) : blank_from]
        blank_from -= len(before) - len(before.rstrip())
    return start - len(plain[blank_from:start].lstrip())


def _describe_macro(macro: Macro, code: str, branches: list[Branch]) -> Function:
    body = join_lines(code[macro.body_start : macro.end])
    found = references(body, 0, len(body), [])
    found[0].branch = innermost_branch(branches, macro.start)
    name_start = code.index(macro.name, code.index("define", macro.start) + len("define"))
    return Function(macro.name, "", "macro", macro.start, name_start, macro.body_start, macro.end, found)


def _doubts(functions: list[Function], code: str, bare: str) -> Iterator[Problem]:
    """What shows without a syntax tree, which only the functions whose values are followed get."""
    if strays := [offset for offset in map(bare.find, _NEVER_IN_CODE) if offset >= 0]:
        line = _line(code, min(strays))
        yield Problem(f"line {line} holds a character that is not C++", line)
    for function in functions:
        text = code[function.start : function.end]
        if text.count("(") != text.count(")") and "#" not in text:  # two `#if` arms may each open one bracket
            line = _line(code, function.name_start)
            yield Problem(f"a bracket in the function on line {line} has no partner", line)
            break
