"""Lowers tree-sitter's statements, declarations and functions to the IR."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from wavescope.syntax import ir
from wavescope.syntax.ir import NOTHING, Syntax
from wavescope.syntax.lower_expressions import ExpressionLowering, Handler
from wavescope.syntax.words import split_words

if TYPE_CHECKING:
    from tree_sitter import Node

_SPECIFIERS = frozenset({"const", "constexpr", "static", "extern", "__shared__", "__constant__"})


@lru_cache(maxsize=4096)
def _specifiers(written_type: str) -> frozenset[str]:
    return _SPECIFIERS.intersection(split_words(written_type.partition("<")[0] + " " + written_type.rpartition(">")[2]))


def _as_declaration(statement: Syntax) -> Syntax:
    """The grammar takes `Tile<32> tile = ...;` for two comparisons."""
    if type(statement) is not ir.Binary or statement.operator != ">":
        return statement
    written, declared = statement.left, statement.right
    name, value = declared, None
    if type(declared) is ir.Assignment and not declared.operator:
        name, value = declared.left, declared.right
    elif type(declared) is ir.Call:
        name, value = declared.callee, ir.Braces(declared.source, declared.start, declared.end, declared.arguments)
    if type(written) is not ir.Binary or type(written.left) is not ir.Name or type(name) is not ir.Name:
        return statement
    template = written.left
    of = ir.Name(written.source, written.start, written.end + 1, template.name, [written.right], template.qualifier)
    return ir.Variable(statement.source, statement.start, statement.end, name.name, of, value)


class Lowering(ExpressionLowering):
    _in_function = False

    def _block(self, node: "Node") -> Syntax:
        return ir.Block(*self.at(node), self.children(node))

    def _expression(self, node: "Node") -> Syntax:
        return _as_declaration(self.unwrap(node))

    def _jump(self, node: "Node") -> Syntax:
        kind = node.type.partition("_")[0]
        if kind == "goto":
            return ir.Jump(*self.at(node), kind, label=self.text(self.child(node, "label")))
        return ir.Jump(*self.at(node), kind, self.unwrap(node) if node.named_child_count else None)

    def _label(self, node: "Node") -> Syntax:
        return ir.Label(*self.at(node), self.text(self.child(node, "label")), self.lower(node.named_children[-1]))

    def _if(self, node: "Node") -> Syntax:
        arms = self.field(node, "consequence"), self.field(node, "alternative")
        is_constexpr = self.code[node.start_byte + 2 : node.start_byte + 20].lstrip().startswith("constexpr")
        return ir.If(*self.at(node), self.field(node, "condition"), *arms, is_constexpr)

    def _switch(self, node: "Node") -> Syntax:
        cases = [each for each in self.children(self.child(node, "body")) if type(each) is ir.Case]
        subject = self.field(node, "condition")
        return ir.Switch(self.source, node.start_byte, max(subject.end, node.start_byte), subject, cases)

    def _case(self, node: "Node") -> Syntax:
        parts = self.children(node)
        has_label = self.child(node, "value") is not None
        return ir.Case(*self.at(node), parts[0] if has_label else None, parts[has_label:])

    def _loop(self, node: "Node") -> Syntax:
        body, condition = self.field(node, "body"), self.optional(node, "condition")
        if node.type == "do_statement":
            return ir.Loop(self.source, body.end, node.end_byte, NOTHING, condition, NOTHING, body, tests_first=False)
        head = self.source, node.start_byte, max(body.start, node.start_byte + 1)
        if node.type != "for_range_loop":
            return ir.Loop(*head, self.field(node, "initializer"), condition, self.field(node, "update"), body)
        variable = self._variable(self.child(node, "declarator"), self.field(node, "type"), node)
        return ir.RangeLoop(*head, variable, self.field(node, "right"), body)

    def _static_assert(self, node: "Node") -> Syntax:
        return ir.StaticAssert(*self.at(node), self.field(node, "condition"))

    def _alias(self, node: "Node") -> Syntax:
        return ir.Alias(*self.at(node), self.text(self.child(node, "name")), self.field(node, "type"))

    def _enum(self, node: "Node") -> Syntax:
        if not (body := self.child(node, "body")):
            return self.field(node, "name")
        members = [
            ir.Variable(*self.at(each), self.text(self.child(each, "name")), None, self.optional(each, "value"))
            for each in body.named_children
        ]
        return ir.Enum(*self.at(node), self.text(self.child(node, "name")), members)

    def _class(self, node: "Node") -> Syntax:
        name, body = self.field(node, "name"), self.child(node, "body")
        if not body:
            return name
        clauses = (child for child in node.named_children if child.type == "base_class_clause")
        bases = [base for clause in clauses for base in self.children(clause) if type(base) is ir.Name]
        outer, self._in_function = self._in_function, False
        members = [part for each in self.children(body) for part in (each.parts if type(each) is ir.Group else [each])]
        self._in_function = outer
        title, arguments = (name.name, name.arguments) if type(name) is ir.Name else ("", None)
        return ir.Class(*self.at(node), title, members, bases, node.type == "union_specifier", arguments)

    def _declaration(self, node: "Node") -> Syntax:
        base, declarators = self.field(node, "type"), node.children_by_field_name("declarator")
        if not declarators:
            return base
        if not self._in_function and (prototype := self._prototype(node, declarators[0])):
            return prototype
        specifiers = _specifiers(self.code[node.start_byte : declarators[0].start_byte])
        variables = [self._variable(each, base, each, specifiers) for each in declarators]
        variables[0].start = node.start_byte
        for default in node.children_by_field_name("default_value") or node.children_by_field_name("value"):
            variables[sum(each.start_byte < default.start_byte for each in declarators) - 1].value = self.lower(default)
        parts: list[Syntax] = [base] if type(base) in (ir.Class, ir.Enum) else []
        if node.type == "type_definition":
            parts += [ir.Alias(*self.at(node), each.name, each.type or NOTHING) for each in variables]
        else:
            parts += variables
        return parts[0] if len(parts) == 1 else ir.Group(*self.at(node), parts)

    def _prototype(self, node: "Node", declarator: "Node") -> Syntax | None:
        is_function = declarator.type == "function_declarator" and not self.text(declarator).startswith("(")
        return self._function(node) if is_function else None

    def _variable(
        self, node: "Node | None", written: Syntax, whole: "Node", specifiers: frozenset[str] = frozenset()
    ) -> ir.Variable:
        variable = ir.Variable(*self.at(whole), "", written, None, specifiers)
        while node and (kind := node.type).endswith("declarator"):
            inner = self.child(node, "declarator")
            if kind == "init_declarator":
                variable.value = self.field(node, "value")
            elif kind.endswith("array_declarator"):
                written = ir.ArrayType(*self.at(node), written, self.optional(node, "size"))
            elif kind.endswith("pointer_declarator"):
                written = ir.PointerType(*self.at(node), written)
            elif kind == "function_declarator" and inner and inner.type == "identifier":
                variable.value = ir.Braces(*self.at(node), self.misread_arguments(node))
            elif kind == "structured_binding_declarator":
                variable.bindings = [self.text(each) for each in node.named_children]
            variable.is_reference |= kind.endswith("reference_declarator")
            variable.is_pack |= kind == "variadic_declarator"
            has_inner = kind in ("reference_declarator", "parenthesized_declarator", "variadic_declarator")
            node = inner or (node.named_children[-1] if has_inner and node.named_child_count else None)
        variable.name, variable.type = self.text(node).rpartition("::")[2], written
        return variable

    def _parameters(self, parameters: "Node | None") -> Iterator[ir.Variable]:
        for node in parameters.named_children if parameters else ():
            if node.type == "template_template_parameter_declaration":
                node = node.named_children[-1]
            if "type_parameter" in node.type:
                name = self.child(node, "name") if "optional" in node.type else next(iter(node.named_children), None)
                default = self.optional(node, "default_type")
                yield ir.Variable(*self.at(node), self.text(name), None, default, is_pack="variadic" in node.type)
            elif self.text(node) != "void":
                written = self.field(node, "type")
                specifiers = _specifiers(self.code[node.start_byte : written.start])
                variable = self._variable(self.child(node, "declarator"), written, node, specifiers)
                variable.value = self.optional(node, "default_value")
                yield variable

    def _function(self, node: "Node") -> Syntax:
        function = ir.Function(*self.at(node), "", (), self.optional(node, "type"))
        declarator = self.child(node, "declarator")
        while declarator and not self.child(declarator, "parameters"):
            if declarator.type == "operator_cast":
                function.name, function.result = "operator cast", self.field(declarator, "type")
            elif declarator.type == "pointer_declarator" and function.result:
                function.result = ir.PointerType(*self.at(declarator), function.result)
            function.returns_reference |= declarator.type == "reference_declarator"
            declarator = declarator.named_children[-1] if declarator.named_child_count else None
        if declarator:
            function.is_constexpr = "constexpr" in self.code[node.start_byte : declarator.start_byte]
            if type(name := self.field(declarator, "declarator")) is ir.Name:
                function.name, function.specialization = name.name, name.arguments
            function.parameters = list(self._parameters(self.child(declarator, "parameters")))
            if (last := declarator.named_children[-1]).type == "trailing_return_type":
                function.result = self.unwrap(last)
        function.template = list(self._parameters(self.child(node, "template_parameters")))
        for part in node.named_children:
            if part.type == "field_initializer_list":
                function.initializers = [self._initializer(each) for each in part.named_children if each.named_children]
            elif part.type == "lambda_capture_specifier":
                function.captures = [
                    ir.Variable(*self.at(each), self.text(self.child(each, "left")), None, self.field(each, "right"))
                    for each in part.named_children
                    if each.type == "lambda_capture_initializer"
                ]
        if body := self.child(node, "body"):
            outer, self._in_function = self._in_function, True
            function.body = ir.Block(*self.at(body), self.children(body))
            self._in_function = outer
        return function

    def _initializer(self, node: "Node") -> ir.Call:
        name, *_, arguments = [*node.named_children, node.named_children[-1]]
        return ir.Call(*self.at(node), self.lower(name), self.children(arguments))

    def _template_declaration(self, node: "Node") -> Syntax:
        inner = self.lower(node.named_children[-1])
        if isinstance(inner, ir.Function | ir.Class | ir.Alias | ir.Variable) and not inner.template:
            inner.template = list(self._parameters(self.child(node, "parameters")))
        return inner

    HANDLERS: ClassVar[dict[str, Handler]] = {
        **ExpressionLowering.HANDLERS,
        **dict.fromkeys(("for_statement", "while_statement", "do_statement", "for_range_loop"), _loop),
        **dict.fromkeys(("struct_specifier", "class_specifier", "union_specifier"), _class),
        **dict.fromkeys((f"{kind}_statement" for kind in ("return", "break", "continue", "goto", "throw")), _jump),
        **dict.fromkeys(("function_definition", "lambda_expression"), _function),
        **dict.fromkeys(("declaration", "field_declaration", "type_definition"), _declaration),
        **dict.fromkeys(("condition_clause", "else_clause", "init_statement"), ExpressionLowering.unwrap),
        **dict.fromkeys(("linkage_specification", "try_statement"), lambda self, node: self.field(node, "body")),
        **dict.fromkeys(
            ("using_declaration", "namespace_alias_definition", "attribute_declaration", "friend_declaration"),
            lambda self, node: NOTHING,
        ),
        "compound_statement": _block,
        "expression_statement": _expression,
        "labeled_statement": _label,
        "if_statement": _if,
        "switch_statement": _switch,
        "case_statement": _case,
        "alias_declaration": _alias,
        "enum_specifier": _enum,
        "static_assert_declaration": _static_assert,
        "template_declaration": _template_declaration,
    }
