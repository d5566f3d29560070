"""The static type of an expression in the IR. It is None wherever the tree and the toolkit's tables do not tell."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from wavescope.knowledge.builtins import builtins, common_type, literal_type, promoted
from wavescope.program.program import Program
from wavescope.program.scopes import Declaration, Scope, Scopes
from wavescope.program.source import Node, Site
from wavescope.program.symbols import Declared, class_of
from wavescope.syntax import ir

_DEEPEST = 150  # operands; a longer chain has no known type
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class Type(Struct, frozen=True):
    """Without `const` and `&`. A built-in type has one name for all its spellings."""

    name: str
    levels: str = ""  # `*` for each pointer and `[` for each array around it, innermost first
    arguments: tuple["Type | None", ...] = ()
    declared: Declaration | None = None  # the tree's class, enumeration or template parameter

    @property
    def builtin(self) -> str:
        """Its name if it is neither the tree's own nor a pointer or an array."""
        return "" if self.levels or self.declared else self.name

    @property
    def element(self) -> "Type | None":
        return structs.replace(self, levels=self.levels[:-1]) if self.levels else None

    @property
    def is_parameter(self) -> bool:
        return self.declared is not None and type(self.declared.syntax) is ir.Variable

    def within(self, levels: str) -> "Type":
        return structs.replace(self, levels=self.levels + levels)


class Typing:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.scopes = Scopes(program)
        self._known: dict[ir.Syntax, dict[Scope, Type | None]] = {}
        self._depth = 0

    def name_of(self, expression: ir.Syntax, scope: Scope) -> str:
        """`Type.builtin`, or empty if the type is not known."""
        found = self.type_of(expression, scope)
        return found.builtin if found else ""

    def type_of(self, syntax: ir.Syntax | None, scope: Scope) -> Type | None:
        """Of an expression or a variable; or the type that is written there."""
        if syntax is None or self._depth > _DEEPEST:
            return None
        known = self._known.setdefault(syntax, {})
        if scope not in known:
            known[scope] = None  # while in progress, for declarations in terms of themselves
            self._depth += 1
            known[scope] = self._compute(syntax, scope)
            self._depth -= 1
        return known[scope]

    def _compute(self, syntax: ir.Syntax, scope: Scope) -> Type | None:
        match syntax:
            case ir.Literal():
                return Type(name) if (name := literal_type(syntax.text)) else None
            case ir.Name():
                return self._name(syntax, scope)
            case ir.Variable():
                return self._variable(syntax, scope)
            case ir.Class() | ir.Enum():
                return Type(syntax.name, declared=Declaration(syntax, scope))
            case ir.PointerType() | ir.ArrayType():
                element = self.type_of(syntax.element, scope)
                return element and element.within("*" if type(syntax) is ir.PointerType else "[")
            case ir.Cast() | ir.Alias():
                return self.type_of(syntax.type, scope)
            case ir.TypeOf():
                return self.type_of(syntax.operand, scope)
            case ir.SizeOf():
                return Type("unsigned long")
            case ir.Member():
                return self._member(syntax, scope)
            case ir.Index():
                return _indexed(self.type_of(syntax.base, scope))
            case ir.Unary():
                return self._unary(syntax, scope)
            case ir.Assignment():
                return self.type_of(syntax.left, scope)
            case ir.Binary():
                return self._binary(syntax, scope)
            case ir.Conditional():
                then, otherwise = self.type_of(syntax.then, scope), self.type_of(syntax.otherwise, scope)
                return then if then == otherwise else _common(then, otherwise)
            case ir.Call():
                return self._call(syntax, scope)
        return None

    def _name(self, name: ir.Name, scope: Scope) -> Type | None:
        arguments = tuple(self.type_of(each, scope) for each in name.arguments or ())
        if declared := self.scopes.lookup(name, scope):
            if type(declared.syntax) is ir.Variable and declared.syntax.type is None and not declared.syntax.specifiers:
                is_enumerator = type(declared.scope.parents.get(declared.syntax)) is ir.Enum
                return None if is_enumerator else Type(name.name, declared=declared)
            found = self.type_of(*declared)
            if type(declared.syntax) is ir.Class:
                return found and structs.replace(found, arguments=arguments)
            owner = self.type_of(name.qualifier, scope)
            found = _substituted(found, owner.declared, owner.arguments) if owner else found
            return _substituted(found, declared, arguments)
        if name.name == "this":
            around = self.scopes.class_around(scope)
            return around and Type(around.syntax.name, "*", declared=around)
        if name.qualifier is not None and name.qualifier.text not in ("std", "cuda::std"):
            return None
        known = builtins().type_named(name.name)
        return Type(known, arguments=arguments) if known else None

    def _variable(self, variable: ir.Variable, scope: Scope) -> Type | None:
        written = variable.type
        while isinstance(written, ir.PointerType):
            written = written.element
        if variable.bindings:
            return None
        if type(written) is ir.Name and written.name == "auto":
            is_parameter = type(scope.parents.get(variable)) is ir.Function
            return None if is_parameter else self.type_of(variable.value, scope)
        return self.type_of(variable.type, scope)

    def object_of(self, member: ir.Member, scope: Scope) -> Type | None:
        found = self.type_of(member.object, scope)
        return found.element if found and member.arrow else found

    def _member(self, member: ir.Member, scope: Scope) -> Type | None:
        owner = self.object_of(member, scope)
        if owner is None or owner.levels:
            return None
        if owner.declared is None:
            element, length = builtins().vector(owner.name)
            return Type(element) if member.name in list("xyzw"[:length]) else None
        field = self.scopes.member(owner.declared, member.name)
        return _substituted(self.type_of(*field), owner.declared, owner.arguments) if field else None

    def fields(self, of: Type) -> dict[str, Type | None]:
        """Those that a class declares itself, in order and without the static ones."""
        if of.declared is None or type(record := of.declared.syntax) is not ir.Class:
            return {}
        own = (each for each in record.members if type(each) is ir.Variable and "static" not in each.specifiers)
        types = {each.name: None if each.is_reference else self.type_of(each, of.declared.scope) for each in own}
        return {name: _substituted(found, of.declared, of.arguments) for name, found in types.items()}

    def _unary(self, unary: ir.Unary, scope: Scope) -> Type | None:
        operand = self.type_of(unary.operand, scope)
        if operand is None:
            return None
        if unary.operator in ("*", "&"):
            return operand.element if unary.operator == "*" else operand.within("*")
        if builtins().vector(operand.builtin)[1]:
            return operand
        name = promoted(operand.builtin)
        return Type("bool" if unary.operator == "!" else name) if name else None

    def _binary(self, binary: ir.Binary, scope: Scope) -> Type | None:
        left, right = self.type_of(binary.left, scope), self.type_of(binary.right, scope)
        if binary.operator in _COMPARISONS:
            return Type("bool") if _common(left, right) else None
        if left and left.levels:
            moves = binary.operator == "+" or (right and promoted(right.builtin))
            return structs.replace(left, levels=left.levels[:-1] + "*") if moves else None
        # The operators that a tree writes for a vector give that vector, as HIP's own do.
        for vector, other in ((left, right), (right, left)):
            if vector and builtins().vector(vector.builtin)[1] and not (other and other.declared):
                return vector
        return _common(left, left if binary.operator in ("<<", ">>") else right)

    def _call(self, call: ir.Call, scope: Scope) -> Type | None:
        callee = call.callee
        if functions := self.callees(call, scope):
            results = {self._result(node, call, scope) for node in functions}
            return results.pop() if len(results) == 1 else None
        if type(callee) is ir.Member:
            owner = self.object_of(callee, scope)
            return Type(name) if owner and (name := builtins().method_result(owner.builtin, callee.name)) else None
        if type(callee) is not ir.Name:
            return None
        if declared := self.scopes.lookup(callee, scope):
            is_object = type(declared.syntax) is ir.Variable and declared.syntax.type is not None
            return None if is_object else self.type_of(callee, scope)
        if callee.name in builtins().keep_type:
            arguments = {self.type_of(each, scope) for each in call.arguments}
            return arguments.pop() if len(arguments) == 1 else None
        result = builtins().function_result(callee.name)
        return Type(result) if result else self.type_of(callee, scope)

    def _result(self, function: Node, call: ir.Call, scope: Scope) -> Type | None:
        inner = self.scopes.function(function, scope.view)
        if not inner or type(inner.root) is not ir.Function:
            return None
        result = self.type_of(inner.root.result, inner)
        if result and result.is_parameter and result.declared:
            if type(call.callee) is ir.Member and result.declared.scope is not inner:
                owner = self.object_of(call.callee, scope)
                return _substituted(result, owner.declared, owner.arguments) if owner else None
            given = self._argument_for(result.declared, call.callee, call.arguments, scope)
            return given and given.within(result.levels)
        return result

    def callees(self, call: ir.Call, scope: Scope) -> list[Node]:
        """The tree's functions that a call may mean. Overloads are told apart as far as known types go."""
        callee, resolver = call.callee, self.scopes.resolver
        found: Sequence[Node] = ()
        if type(callee) is ir.Member:
            owner = self.object_of(callee, scope)
            if owner and owner.declared and not owner.is_parameter:
                found = resolver.methods(owner.name, callee.name, scope.file, scope.view)
        elif type(callee) is ir.Name and callee not in scope.locals:
            qualifier = callee.qualifier.name if type(callee.qualifier) is ir.Name else ""
            if owner_name := qualifier or (class_of(scope.node) if scope.node and scope.node.facts.is_method else ""):
                found = resolver.methods(owner_name, callee.name, scope.file, scope.view)
            found = found or resolver.functions(callee.name, qualifier, scope.file, scope.namespace, scope.view)
        fitting = [node for node in found if self.program.symbols.takes(node, len(call.arguments))]
        if len(fitting) < 2:
            return fitting
        given = [self.type_of(each, scope) for each in call.arguments]
        exact = [node for node in fitting if all(given) and self.parameters(node, scope)[: len(given)] == given]
        return exact or fitting

    def parameters(self, function: Node, scope: Scope) -> list[Type | None]:
        """In the pass of `scope`."""
        inner = self.scopes.function(function, scope.view)
        if not inner or type(inner.root) is not ir.Function:
            return []
        return [self.type_of(each, inner) for each in inner.root.parameters]

    def instances(self, of: Type | None) -> set[Type | None]:
        """A type, with a function's template parameter replaced by each type that the tree gives it."""
        found: set[Type | None] = set()
        pending = [(of.declared, of.levels)] if of and of.is_parameter else []
        seen = {each for each, _ in pending}
        for parameter, levels in pending:
            given = list(self._arguments_for(parameter)) if parameter else []
            for each in given or [None]:
                if not (each and each.is_parameter):
                    found.add(each and each.within(levels))
                elif each.declared not in seen:
                    seen.add(each.declared)
                    pending.append((each.declared, each.levels + levels))
        return found if pending else {of}

    def _arguments_for(self, parameter: Declaration) -> Iterator[Type | None]:
        function, view = parameter.scope.node, parameter.scope.view
        if function is None:
            return
        for caller in self.callers(function):
            for scope in filter(None, [self.scopes.function(caller, view)]):
                for name in (each for each in scope.all(ir.Name) if each.name == function.name):
                    use = scope.parents.get(name)
                    arguments = use.arguments if isinstance(use, ir.Call | ir.Launch) else ()
                    yield self._argument_for(parameter, name, arguments, scope)
        for declared in self.scopes.resolver.prototypes(function):
            if site := _instantiated_name(declared, function.name):
                scope = self.scopes.expression(site, declared.facts.scope, view)
                yield self._argument_for(parameter, scope.root, (), scope)

    def callers(self, function: Node) -> list[Node]:
        """The functions that name it, themselves or through macros."""
        found = [function]
        for each in found:
            if each is function or each.kind == "macro":
                found += [caller for caller in self.program.graph.callers(each) if caller not in found]
        return [each for each in found[1:] if each.kind != "macro"]

    def _argument_for(
        self, parameter: Declaration, callee: ir.Syntax, arguments: Sequence[ir.Syntax], scope: Scope
    ) -> Type | None:
        """What one use gives for a function's template parameter: written out, or deduced from an argument."""
        function = parameter.scope.root
        if type(function) is not ir.Function or parameter.syntax not in function.template:
            return None
        written = (callee.arguments if isinstance(callee, ir.Name | ir.Member) else None) or ()
        if (place := [each is parameter.syntax for each in function.template].index(True)) < len(written):
            return self.type_of(written[place], scope)
        for variable, argument in zip(function.parameters, arguments, strict=False):
            expected, given = self.type_of(variable, parameter.scope), self.type_of(argument, scope)
            if expected and given and expected.declared == parameter and len(given.levels) >= len(expected.levels):
                return structs.replace(given, levels=given.levels[: len(given.levels) - len(expected.levels)])
        return None


def _instantiated_name(prototype: Declared, name: str) -> Site | None:
    """The `f<int>` of `template void f<int>(int);`."""
    file, facts = prototype
    sites = file.find(name, facts.start, facts.body_start)
    is_written = sites and "<" in file.code[sites[-1].end : facts.body_start]
    return Site(file, sites[-1].start, facts.body_start) if is_written else None


def _indexed(base: Type | None) -> Type | None:
    if base and base.builtin in builtins().containers:
        return next(iter(base.arguments), None)
    return base and base.element


def _common(left: Type | None, right: Type | None) -> Type | None:
    name = common_type(left.builtin, right.builtin) if left and right else ""
    return Type(name) if name else None


def _substituted(found: Type | None, template: Declaration | None, arguments: Sequence[Type | None]) -> Type | None:
    """A type that is written in a template, for one use of that template."""
    if not (found and found.declared and template and isinstance(template.syntax, ir.Class | ir.Alias)):
        return found
    for parameter, given in zip(template.syntax.template, arguments, strict=False):
        if parameter is found.declared.syntax:
            return given and given.within(found.levels)
    return found
