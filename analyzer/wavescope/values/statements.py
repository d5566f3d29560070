"""Lowers tree-sitter's statements, declarations and functions to `Expr`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from sys import intern
from typing import TYPE_CHECKING, ClassVar

from wavescope.syntax.words import split_words
from wavescope.values.ir import NOTHING, Expr, Loop, Routine, Variable, mentions
from wavescope.values.lowering import ExpressionLowering, Handler

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_SPECIFIERS = frozenset({"const", "constexpr", "extern", "__shared__"})
_CLASSES = ("struct_specifier", "class_specifier", "union_specifier")
_LOOPS = ("for_statement", "while_statement", "do_statement", "for_range_loop")


@lru_cache(maxsize=4096)
def _specifiers(written_type: str) -> frozenset[str]:
    return _SPECIFIERS.intersection(split_words(written_type))


def _as_declaration(statement: Expr) -> Expr:
    """The grammar takes `Tile<32> tile = ...;` for two comparisons."""
    if statement.kind != "binary" or statement.text != ">":
        return statement
    written, declared = statement.parts
    name, value = declared.parts if declared.kind == "assign" and not declared.text else (declared, None)
    if written.kind != "binary" or written.text != "<" or name.kind != "name" or written.parts[0].kind != "name":
        return statement
    template, argument = written.parts
    of = Expr("name", written.start, written.end + 1, template.text, (argument,), template.of)
    return Variable("variable", statement.start, statement.end, name.text, of=of, value=value)


class Lowering(ExpressionLowering):
    """With `only`, a function keeps just the top-level statements that start with a match."""

    def __init__(self, code: str, language: "Language", only: re.Pattern[str] | None = None) -> None:
        super().__init__(code, language)
        self._only = only

    def _block(self, node: "Node") -> Expr:
        return Expr("block", node.start_byte, node.end_byte, "", self.children(node))

    def _case(self, node: "Node") -> Expr:
        return Expr("maybe", node.start_byte, node.end_byte, "", self.children(node))

    def _return(self, node: "Node") -> Expr:
        return Expr("return", node.start_byte, node.end_byte, "", self.children(node))

    def _expression(self, node: "Node") -> Expr:
        return _as_declaration(self._unwrap(node))

    def _leave(self, node: "Node") -> Expr:
        return Expr("leave", node.start_byte, node.end_byte, node.type.partition("_")[0])

    def _if(self, node: "Node") -> Expr:
        condition = self.field(node, "condition")
        arms = self.field(node, "consequence"), self.field(node, "alternative")
        is_constant = self.code[node.start_byte + 2 : node.start_byte + 20].lstrip().startswith("constexpr")
        return Expr("if", node.start_byte, node.end_byte, "constexpr" if is_constant else "", arms, condition)

    def _loop(self, node: "Node") -> Expr:
        start, first_assignment = self.field(node, "initializer"), len(self.assigned)
        condition, step = self.field(node, "condition"), self.field(node, "update")
        if node.type == "for_range_loop":
            start = self._range_element(node)
        elif step is NOTHING and (steps_itself := self._counting_condition(condition)):
            condition, step = steps_itself
            start = Expr("other", start.start, start.end, "", (start, step))
        accumulations = self.accumulations
        body = self.field(node, "body")
        assignments = [each for each in (step, *step.parts, *body.parts) if each.kind == "assign"]
        return Loop(
            "loop",
            node.start_byte,
            body.start if body.start > node.start_byte else node.end_byte,
            parts=(start, condition, step, body),
            assigned=frozenset(self.assigned[first_assignment:]),
            updates=[
                each for each in assignments if each.parts[0].kind == "name" and mentions(condition, each.parts[0].text)
            ],
            accumulates=self.accumulations > accumulations,
        )

    def _range_element(self, loop: "Node") -> Expr:
        declarator, items = self.child(loop, "declarator"), self.field(loop, "right")
        if not declarator:
            return items
        variable = self._variable(declarator, self.field(loop, "type"))
        variable.value = Expr("index", items.start, items.end, "", (NOTHING,), items)
        return variable

    def _counting_condition(self, condition: Expr) -> tuple[Expr, Expr] | None:
        """`while (o >>= 1)` or `while (i-- > 0)`, as a plain condition and the step that goes before it."""
        is_test = condition.kind == "binary" and condition.text in (">", "!=") and condition.parts[1].text == "0"
        step = condition.parts[0] if is_test else condition
        if step.kind != "assign" or not step.text or step.parts[0].kind != "name":
            return None
        comparison = ">=" if self.code.endswith("--", 0, step.end) else ">"
        zero = Expr("literal", step.start, step.end, "0")
        return Expr("binary", condition.start, condition.end, comparison, (step.parts[0], zero)), step

    def _static_assert(self, node: "Node") -> Expr:
        name = Expr("name", node.start_byte, node.end_byte, "static_assert")
        return Expr("call", node.start_byte, node.end_byte, "", (self.field(node, "condition"),), name)

    def _alias(self, node: "Node") -> Expr:
        return Routine(
            "alias", node.start_byte, node.end_byte, self.field(node, "name").text, of=self.field(node, "type")
        )

    def _enum(self, node: "Node") -> Expr:
        body = self.child(node, "body")
        members = [
            Variable(
                "variable",
                each.start_byte,
                each.end_byte,
                self.field(each, "name").text,
                value=self._optional(each, "value"),
            )
            for each in (body.named_children if body else ())
        ]
        return Expr("enum", node.start_byte, node.end_byte, "", members)

    def _optional(self, node: "Node", name: str) -> Expr | None:
        child = self.child(node, name)
        return self.lower(child) if child else None

    def _class(self, node: "Node") -> Expr:
        name = self.field(node, "name")
        if not self.child(node, "body"):
            return name
        bases = [
            each for child in node.named_children if child.type == "base_class_clause" for each in self.children(child)
        ]
        named = [base for base in bases if base.kind == "name"]
        return Routine("other", node.start_byte, node.end_byte, name.text, specialization=name.parts, bases=named)

    def _declaration(self, node: "Node") -> Expr:
        base, declarators = self.field(node, "type"), node.children_by_field_name("declarator")
        if not declarators:
            return base
        specifiers = _specifiers(self.code[node.start_byte : declarators[0].start_byte])
        variables = [self._variable(each, base, specifiers) for each in declarators]
        if node.type == "type_definition":
            return Routine("alias", node.start_byte, node.end_byte, variables[0].text, of=variables[0].of)
        variables[0].start = node.start_byte
        variables[0].value = variables[0].value or self._optional(node, "value")
        return variables[0] if len(variables) == 1 else Expr("other", node.start_byte, node.end_byte, "", variables)

    def _variable(self, declarator: "Node", base: Expr, specifiers: frozenset[str] = frozenset()) -> Variable:
        variable = Variable("variable", declarator.start_byte, declarator.end_byte, "", (), base, None, specifiers)
        node: Node | None = declarator
        while node and (kind := node.type).endswith("declarator") and kind != "structured_binding_declarator":
            if kind == "init_declarator":
                variable.value = self.field(node, "value")
            elif kind == "array_declarator":
                variable.parts = [self.field(node, "size"), *variable.parts]
            elif kind.endswith("pointer_declarator"):
                variable.of = Expr("pointer", base.start, base.end, of=variable.of)
            elif kind == "function_declarator":
                variable.value = self._misread_arguments(node)
            variable.is_reference |= kind == "reference_declarator"
            inner = self.child(node, "declarator")
            node = inner or (
                node.named_child(0) if kind != "abstract_pointer_declarator" and node.named_child_count else None
            )
        variable.text = intern(self.text(node)) if node else ""
        return variable

    def _misread_arguments(self, declarator: "Node") -> Expr:
        """The grammar takes `dim3 block(a * b, c)` for a function declaration."""
        arguments = []
        for parameter in self._parameters(self.child(declarator, "parameters")):
            written = parameter.of or NOTHING
            if written.kind == "pointer" and written.of:
                right = Expr("name", parameter.end - len(parameter.text), parameter.end, parameter.text)
                written = Expr("binary", parameter.start, parameter.end, "*", (written.of, right))
            arguments.append(NOTHING if parameter.value or parameter.parts else written)
        return Expr("list", declarator.start_byte, declarator.end_byte, "", arguments)

    def _parameters(self, parameters: "Node | None") -> Iterator[Variable]:
        for node in parameters.named_children if parameters else ():
            if "type_parameter" in node.type:
                name = self.text(node.named_children[0]) if node.named_child_count else ""
                yield Variable(
                    "variable", node.start_byte, node.end_byte, name, value=self._optional(node, "default_type")
                )
                continue
            base, declarator = self.field(node, "type"), self.child(node, "declarator")
            variable = (
                self._variable(declarator, base) if declarator else Variable("variable", 0, node.end_byte, of=base)
            )
            variable.start = node.start_byte
            variable.value = self._optional(node, "default_value") or variable.value
            yield variable

    def _routine(self, node: "Node") -> Expr:
        routine = Routine("lambda", node.start_byte, node.end_byte, of=self._optional(node, "type"))
        declarator = self.child(node, "declarator")
        while declarator and not declarator.type.endswith("function_declarator"):
            routine.of = None
            declarator = declarator.named_children[-1] if declarator.named_child_count else None
        if declarator:
            name = self.field(declarator, "declarator")
            routine.text, routine.specialization = name.text, name.parts if name.kind == "name" else ()
            routine.parameters = list(self._parameters(self.child(declarator, "parameters")))
            references = (each for each in routine.parameters if each.is_reference)
            routine.writes_through_reference = any(
                "const" not in self.code[each.start : each.end] for each in references
            )
        body = self.child(node, "body")
        statements = body.named_children if body else []
        if self._only and node.type == "function_definition":
            statements = [each for each in statements if self._only.match(self.code, each.start_byte)]
        routine.parts = [*self._member_initializers(node), *map(self.lower, statements)]
        return routine

    def _member_initializers(self, function: "Node") -> Iterator[Expr]:
        for child in function.named_children:
            for each in child.named_children if child.type == "field_initializer_list" else ():
                name, *rest = self.children(each) or [NOTHING]
                if rest and len(rest[-1].parts) == 1:
                    member = Expr(
                        "field", name.start, name.end, name.text, of=Expr("name", name.start, name.end, "this")
                    )
                    yield Expr("assign", each.start_byte, each.end_byte, "", (member, rest[-1].parts[0]))

    def _template_declaration(self, node: "Node") -> Expr:
        inner = self.lower(node.named_children[-1])
        if isinstance(inner, Routine):
            own = list(self._parameters(self.child(node, "parameters")))
            inner.template_parameters = inner.template_parameters or own
        return inner

    def prototype_parameters(self, node: "Node") -> list[Variable]:
        """The parameters of the function declared under `node`."""
        while node.type != "function_declarator" and node.named_child_count:
            node = self.child(node, "declarator") or node.named_children[-1]
        return list(self._parameters(self.child(node, "parameters")))

    HANDLERS: ClassVar[dict[str, Handler]] = {
        **ExpressionLowering.HANDLERS,
        **dict.fromkeys(_LOOPS, _loop),
        **dict.fromkeys(_CLASSES, _class),
        **dict.fromkeys(("break_statement", "continue_statement", "throw_statement"), _leave),
        **dict.fromkeys(("function_definition", "lambda_expression"), _routine),
        **dict.fromkeys(("declaration", "type_definition"), _declaration),
        "compound_statement": _block,
        "case_statement": _case,
        "return_statement": _return,
        "linkage_specification": lambda self, node: self.field(node, "body"),
        "expression_statement": _expression,
        "condition_clause": ExpressionLowering._unwrap,
        "if_statement": _if,
        "alias_declaration": _alias,
        "enum_specifier": _enum,
        "static_assert_declaration": _static_assert,
        "template_declaration": _template_declaration,
    }
