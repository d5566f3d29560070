"""Lowers tree-sitter's expressions and types to the IR."""

from collections.abc import Callable
from functools import cache
from sys import intern
from typing import TYPE_CHECKING, Any, ClassVar

from wavescope.syntax import ir
from wavescope.syntax.ir import NOTHING, Syntax

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Handler = Callable[[Any, "Node"], Syntax]

_CASTS = frozenset({"static_cast", "reinterpret_cast", "const_cast", "dynamic_cast"})
_NAMES = ("identifier", "type_identifier", "namespace_identifier", "field_identifier", "primitive_type", "this", "auto")
_WRAPPERS = ("parenthesized_expression", "dependent_type", "dependent_name", "placeholder_type_specifier")
_OPERATOR_WORDS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "not_eq": "!=",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "compl": "~",
    "and_eq": "&=",
    "or_eq": "|=",
    "xor_eq": "^=",
}
_ERROR_ID = 0xFFFF


class ExpressionLowering:
    def __init__(self, source: ir.Source, code: str, language: "Language") -> None:
        """`code` is what was parsed: `source` with some words blanked."""
        self.source = source
        self.code = code
        self._handlers, self._fields = self._tables(language)

    @classmethod
    @cache
    def _tables(cls, language: "Language") -> tuple[dict[int, Handler], dict[str, int]]:
        """Handlers by the number of a node's kind, and the numbers of fields: tree-sitter is slow with names."""
        kinds = {number: language.node_kind_for_id(number) for number in range(language.node_kind_count)}
        handlers = {number: cls.HANDLERS.get(kind or "", cls.group) for number, kind in kinds.items()}
        fields = {language.field_name_for_id(number) or "": number for number in range(1, language.field_count + 1)}
        return handlers | {_ERROR_ID: cls.unparsed}, fields

    def lower(self, node: "Node") -> Syntax:
        return self._handlers[node.kind_id](self, node)

    def at(self, node: "Node") -> tuple[ir.Source, int, int]:
        return self.source, node.start_byte, node.end_byte

    def child(self, node: "Node", name: str) -> "Node | None":
        return node.child_by_field_id(self._fields[name])

    def optional(self, node: "Node", name: str) -> Syntax | None:
        child = node.child_by_field_id(self._fields[name])
        return None if child is None else self._handlers[child.kind_id](self, child)

    def field(self, node: "Node", name: str) -> Syntax:
        return self.optional(node, name) or NOTHING

    def children(self, node: "Node | None") -> list[Syntax]:
        handlers = self._handlers
        return [] if node is None else [handlers[child.kind_id](self, child) for child in node.named_children]

    def text(self, node: "Node | None") -> str:
        return "" if node is None else intern(self.code[node.start_byte : node.end_byte])

    def group(self, node: "Node") -> Syntax:
        return ir.Group(*self.at(node), self.children(node))

    def unparsed(self, node: "Node") -> Syntax:
        return ir.Unparsed(*self.at(node), self.children(node))

    def unwrap(self, node: "Node") -> Syntax:
        inner = node.named_children
        return self.lower(inner[0]) if len(inner) == 1 else self.group(node)

    def _name(self, node: "Node") -> Syntax:
        start, end = node.start_byte, node.end_byte
        return ir.Name(self.source, start, end, intern(self.code[start:end]))

    def _words(self, node: "Node") -> Syntax:
        """`unsigned long`, or `operator +`."""
        text = self.text(node)
        is_symbolic = text.startswith("operator") and not text[-1].isalnum()
        return ir.Name(*self.at(node), intern(("" if is_symbolic else " ").join(text.split())))

    def _template(self, node: "Node") -> Syntax:
        name, arguments = self.text(self.child(node, "name")), self.children(self.child(node, "arguments"))
        return ir.Name(*self.at(node), name, arguments)

    def _qualified(self, node: "Node") -> Syntax:
        start, qualifier = node.start_byte, None
        while node.type == "qualified_identifier":
            if part := self.optional(node, "scope"):
                qualifier = self._within(part, qualifier, start)
            node = node.children[-1]
        return self._within(self.lower(node), qualifier, start)

    def _within(self, part: Syntax, qualifier: Syntax | None, start: int) -> Syntax:
        if type(part) is ir.Name:
            part.start, part.qualifier = start, qualifier
        return part

    def _type(self, node: "Node") -> Syntax:
        written, declarator = self.field(node, "type"), self.child(node, "declarator")
        while declarator:
            if declarator.type == "abstract_array_declarator":
                written = ir.ArrayType(*self.at(node), written, self.optional(declarator, "size"))
            elif declarator.type == "abstract_pointer_declarator":
                written = ir.PointerType(*self.at(node), written)
            elif declarator.type == "abstract_function_declarator" and not self.child(declarator, "declarator"):
                # The grammar takes the template argument `f(x)` for a function's type.
                return ir.Call(*self.at(node), written, self.misread_arguments(declarator))
            declarator = next((each for each in declarator.named_children if each.type.endswith("declarator")), None)
        return written

    def misread_arguments(self, declarator: "Node") -> list[Syntax]:
        """The grammar takes `dim3 block(a * b, c)` for a function's declaration."""
        parameters = self.child(declarator, "parameters")
        return [self._misread(each) for each in parameters.named_children] if parameters else []

    def _misread(self, parameter: "Node") -> Syntax:
        left, declarator = self.field(parameter, "type"), self.child(parameter, "declarator")
        return self._continued(left, declarator) if declarator else left

    def _continued(self, left: Syntax, declarator: "Node") -> Syntax:
        place = self.source, left.start, declarator.end_byte
        if declarator.type in ("pointer_declarator", "reference_declarator"):
            right = self._as_expression(declarator.named_children[-1])
            return ir.Binary(*place, self.text(declarator.children[0]), left, right)
        if declarator.type == "abstract_array_declarator":
            return ir.Index(*place, left, self.field(declarator, "size"))
        if declarator.type == "abstract_function_declarator":
            return ir.Call(*place, left, self.misread_arguments(declarator))
        return NOTHING

    def _as_expression(self, declarator: "Node") -> Syntax:
        if declarator.type == "function_declarator":
            return ir.Call(
                *self.at(declarator), self.field(declarator, "declarator"), self.misread_arguments(declarator)
            )
        return NOTHING if declarator.type.endswith("declarator") else self.lower(declarator)

    def _binary(self, node: "Node") -> Syntax:
        parts = node.children
        if len(parts) != 3:
            return self.unparsed(node)
        (left, symbol, right), handlers = parts, self._handlers
        operator = symbol.type
        operator = _OPERATOR_WORDS.get(operator, operator)
        return (ir.Logical if operator in ("&&", "||") else ir.Binary)(
            self.source,
            node.start_byte,
            node.end_byte,
            operator,
            handlers[left.kind_id](self, left),
            handlers[right.kind_id](self, right),
        )

    def _unary(self, node: "Node") -> Syntax:
        parts = node.children
        return ir.Unary(*self.at(node), _OPERATOR_WORDS.get(parts[0].type, parts[0].type), self.lower(parts[-1]))

    def _assignment(self, node: "Node") -> Syntax:
        parts = node.children
        operator = _OPERATOR_WORDS.get(parts[1].type, parts[1].type)[:-1]
        return ir.Assignment(*self.at(node), operator, self.lower(parts[0]), self.lower(parts[-1]))

    def _update(self, node: "Node") -> Syntax:
        text = self.text(node)
        is_postfix = text.endswith(("++", "--"))
        operand = self.field(node, "argument")
        return ir.Assignment(*self.at(node), text[-1 if is_postfix else 0], operand, NOTHING, is_postfix)

    def _conditional(self, node: "Node") -> Syntax:
        condition = self.field(node, "condition")
        then = self.optional(node, "consequence") or condition
        return ir.Conditional(*self.at(node), condition, then, self.field(node, "alternative"))

    def _member(self, node: "Node") -> Syntax:
        parts = node.children
        member = self.lower(parts[-1])
        name, arguments = (member.name, member.arguments) if type(member) is ir.Name else ("", None)
        return ir.Member(*self.at(node), self.lower(parts[0]), name, arguments, parts[1].type == "->")

    def _index(self, node: "Node") -> Syntax:
        parts = node.children
        return ir.Index(*self.at(node), self.lower(parts[0]), self.unwrap(parts[-1]))

    def _braces(self, node: "Node") -> Syntax:
        pairs = [each for each in node.named_children if each.type == "initializer_pair"]
        if not pairs:
            return ir.Braces(*self.at(node), self.children(node))
        designators = [self.text(self.child(each, "designator")).strip(". ") for each in pairs]
        return ir.Braces(*self.at(node), [self.field(each, "value") for each in pairs], designators)

    def _call(self, node: "Node") -> Syntax:
        parts = node.children
        callee, arguments = self.lower(parts[0]), self.children(parts[-1])
        if len(parts) > 2 and parts[1].type == "kernel_call_syntax":
            return ir.Launch(*self.at(node), callee, self.children(parts[1]), arguments)
        if type(callee) is ir.Name and callee.name in _CASTS and callee.arguments and arguments:
            return ir.Cast(*self.at(node), callee.arguments[0], arguments[0], callee.text.rstrip("> ").endswith("&"))
        return ir.Call(*self.at(node), callee, arguments)

    def _cast(self, node: "Node") -> Syntax:
        to_reference = self.text(self.child(node, "type")).endswith("&")
        return ir.Cast(*self.at(node), self.field(node, "type"), self.field(node, "value"), to_reference)

    def _construction(self, node: "Node") -> Syntax:
        return ir.Call(*self.at(node), self.field(node, "type"), [self.field(node, "value")], braced=True)

    def _new(self, node: "Node") -> Syntax:
        construction = ir.Call(*self.at(node), self.field(node, "type"), self.children(self.child(node, "arguments")))
        return ir.New(*self.at(node), construction, self.child(node, "declarator") is not None)

    def _expansion(self, node: "Node") -> Syntax:
        return ir.Expansion(*self.at(node), self.field(node, "pattern"))

    def _size(self, node: "Node") -> Syntax:
        return ir.SizeOf(*self.at(node), self.unwrap(node))

    def _type_of(self, node: "Node") -> Syntax:
        return ir.TypeOf(*self.at(node), self.unwrap(node))

    def _fold(self, node: "Node") -> Syntax:
        operands = self.children(node) or [NOTHING]
        operator = self.text(self.child(node, "operator"))
        return ir.Expansion(*self.at(node), operands[-1], operator, operands[0] if len(operands) > 1 else None)

    def _asm(self, node: "Node") -> Syntax:
        outputs, inputs = (
            [self.field(each, "value") for each in operands.named_children] if operands else []
            for operands in (self.child(node, "output_operands"), self.child(node, "input_operands"))
        )
        return ir.Asm(*self.at(node), self.text(self.child(node, "assembly_code")), outputs, inputs)

    HANDLERS: ClassVar[dict[str, Handler]] = {
        **dict.fromkeys(_NAMES, _name),
        **dict.fromkeys(_WRAPPERS, unwrap),
        **dict.fromkeys(("sized_type_specifier", "operator_name"), _words),
        **dict.fromkeys(
            ("number_literal", "char_literal", "true", "false", "null"), lambda self, node: ir.Literal(*self.at(node))
        ),
        **dict.fromkeys(
            ("string_literal", "raw_string_literal", "concatenated_string"),
            lambda self, node: ir.String(*self.at(node)),
        ),
        **dict.fromkeys(("template_function", "template_type", "template_method"), _template),
        **dict.fromkeys(("unary_expression", "pointer_expression"), _unary),
        **dict.fromkeys(("initializer_list", "argument_list"), _braces),
        **dict.fromkeys(("sizeof_expression", "alignof_expression"), _size),
        "decltype": _type_of,
        "qualified_identifier": _qualified,
        "type_descriptor": _type,
        "binary_expression": _binary,
        "assignment_expression": _assignment,
        "update_expression": _update,
        "conditional_expression": _conditional,
        "field_expression": _member,
        "subscript_expression": _index,
        "call_expression": _call,
        "cast_expression": _cast,
        "compound_literal_expression": _construction,
        "new_expression": _new,
        "parameter_pack_expansion": _expansion,
        "fold_expression": _fold,
        "gnu_asm_expression": _asm,
    }
