"""Where the value of an expression in the IR comes from, and where it goes: through variables, fields and calls.

The order of statements is not looked at, so a variable has every value that is assigned to it anywhere.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from wavescope.knowledge.toolkit import is_among
from wavescope.program.scopes import Declaration, Scope
from wavescope.program.source import Node, Site
from wavescope.program.symbols import class_of
from wavescope.program.typing import Typing
from wavescope.program.views import View
from wavescope.syntax import ir
from wavescope.syntax.walking import children, walk


class Expression(NamedTuple):
    syntax: ir.Syntax
    scope: Scope

    @property
    def parent(self) -> ir.Syntax | None:
        return self.scope.parents.get(self.syntax)

    def beside(self, syntax: ir.Syntax) -> "Expression":
        """Another part of the same function."""
        return Expression(syntax, self.scope)

    def is_within(self, outer: ir.Syntax) -> bool:
        return outer is self.syntax or outer in self.scope.ancestors(self.syntax)

    def with_casts(self) -> "Expression":
        """The outermost cast of it, or else itself."""
        place = self
        while type(parent := place.parent) is ir.Cast and parent.operand is place.syntax:
            place = place.beside(parent)
        return place


def name_of(syntax: ir.Syntax | None) -> str:
    """The last name of a variable, a member, or the callee of a call or a launch."""
    if isinstance(syntax, ir.Call | ir.Launch):
        syntax = syntax.callee if isinstance(syntax, ir.Call) else syntax.kernel
    return syntax.name if isinstance(syntax, ir.Name | ir.Member) else ""


def without_casts(syntax: ir.Syntax) -> ir.Syntax:
    while type(syntax) is ir.Cast:
        syntax = syntax.operand
    return syntax


def access_path(syntax: ir.Syntax) -> list[ir.Syntax]:
    """From `&a.b[i]` or `a.b + i` inwards to `a`."""
    path = [syntax]
    while True:
        match path[-1]:
            case ir.Member(object=inner) | ir.Index(base=inner) | ir.Cast(operand=inner):
                path.append(inner)
            case ir.Unary(operator="*" | "&", operand=inner):
                path.append(inner)
            case ir.Binary(operator="+" | "-", left=inner) if type(path[-1]) is ir.Binary:
                path.append(inner)
            case _:
                return path


def accessed_name(address: ir.Syntax) -> str:
    """The `b` of `&a.b[i]`."""
    return next(filter(None, map(name_of, access_path(address))), "")


def returned(scope: Scope) -> list[Expression]:
    """The values of a function's own `return`s."""
    jumps = (each for each in scope.all(ir.Jump) if each.kind == "return")
    return [Expression(each.value, scope) for each in jumps if each.value and _function_of(each, scope) is scope.root]


def _function_of(syntax: ir.Syntax, scope: Scope) -> ir.Syntax | None:
    return next((each for each in scope.ancestors(syntax) if type(each) is ir.Function), None)


class Flow:
    def __init__(self, typing: Typing) -> None:
        self.typing = typing
        self.scopes = typing.scopes
        self.program = typing.program
        self.variable = cache(self._variable)
        self.references = cache(self._references)
        self.calls_of = cache(self._calls_of)
        self.callee_nodes = cache(self._callee_nodes)
        self._users = cache(self._users_of)

    def users(self, names: Iterable[str]) -> list[Node]:
        """The functions that hold one of the names, themselves or through macros."""
        return list(dict.fromkeys(node for name in sorted(names) for node in self._users(name)))

    def _users_of(self, name: str) -> list[Node]:
        owners = dict.fromkeys(filter(None, (site.owner for site in self.program.occurrences([name]))))
        users = (self.typing.callers(each) if each.kind == "macro" else [each] for each in owners)
        return [node for nodes in users for node in nodes if not node.file.external]

    def is_seen(self, node: Node, view: View) -> bool:
        return bool(self.program.preprocessor.state_at(node.file, node.facts.name_start, view))

    def _variable(self, expression: Expression) -> Declaration | None:
        """The variable, parameter or field that a name or a member access stands for."""
        syntax, scope = expression
        found = None
        if type(syntax) is ir.Name:
            found = self.scopes.lookup(syntax, scope)
        elif type(syntax) is ir.Member and (owner := self.typing.object_of(syntax, scope)) and owner.declared:
            found = self.scopes.member(owner.declared, syntax.name)
        if found and type(found.syntax) is ir.Enum:
            return next((Declaration(e, found.scope) for e in found.syntax.members if e.name == name_of(syntax)), None)
        return found if found and type(found.syntax) is ir.Variable else None

    def root_variable(self, expression: Expression) -> Declaration | None:
        """The `a` of `&a.b[i]`."""
        return self.variable(expression.beside(access_path(expression.syntax)[-1]))

    def _references(self, variable: Declaration) -> list[Expression]:
        """Every name and member access that stands for a variable."""
        name, home = variable.syntax.name, variable.scope
        if type(home.root) is ir.Function:
            return [Expression(each, home) for each, found in home.locals.items() if found == variable]
        included_by = self.program.visibility.included_by
        users = (
            node for node in self._users(name) if home.file in included_by(node.file) and self.is_seen(node, home.view)
        )
        scopes = filter(None, (self.scopes.function(node, home.view) for node in users))
        named = (
            Expression(each, scope)
            for scope in scopes
            for each in scope.parents
            if isinstance(each, ir.Name | ir.Member) and each.name == name
        )
        return [each for each in named if self.variable(each) == variable]

    def _callee_nodes(self, call: Expression) -> Sequence[Node]:
        """The tree's functions that a call may mean; of any class, if the object's type is not known."""
        syntax, scope = call
        if type(syntax) is not ir.Call:
            return ()
        found, callee = self.typing.callees(syntax, scope), syntax.callee
        if not found and type(callee) is ir.Member:
            owner = self.typing.object_of(callee, scope)
            if owner is None or owner.declared:
                methods = self.scopes.resolver.methods("", callee.name, scope.file, scope.view)
                return [node for node in methods if self.program.symbols.takes(node, len(syntax.arguments))]
        return found

    def callees(self, call: Expression) -> list[Scope]:
        return list(filter(None, (self.scopes.function(node, call.scope.view) for node in self.callee_nodes(call))))

    def library_name(self, expression: Expression) -> str:
        """The name of a called function or of a variable, unless it is the tree's own."""
        syntax = expression.syntax
        if type(syntax) is ir.Call and is_among(name_of(syntax), "overloaded"):
            return name_of(syntax)
        named = expression.beside(syntax.callee) if type(syntax) is ir.Call else expression
        is_own = self.callee_nodes(expression) or self.variable(named)
        return "" if is_own else name_of(syntax)

    def _calls_of(self, function: Node, view: View) -> list[Expression]:
        """Its calls or its launches, in the code that the pass sees."""
        callers = (each for each in self.typing.callers(function) if self.is_seen(each, view))
        named = (
            Expression(each, scope)
            for scope in filter(None, (self.scopes.function(each, view) for each in callers))
            for each in scope.parents
            if isinstance(each, ir.Call | ir.Launch) and name_of(each) == function.name
            if type(scope.parents[each]) is not ir.Function or function.name == class_of(function)  # or it sets a field
        )
        takes = self.program.symbols.takes
        fitting = (
            each for each in named if type(each.syntax) is not ir.Call or takes(function, len(each.syntax.arguments))
        )
        return [each for each in fitting if function in (self.callee_nodes(each) or [function])]

    def assignments(self, variable: Declaration) -> list[Expression]:
        """Those to the variable as a whole."""
        parents = ((each, each.parent) for each in self.references(variable))
        return [each.beside(to) for each, to in parents if type(to) is ir.Assignment and to.left is each.syntax]

    def arguments_for(self, parameter: Declaration) -> list[Expression]:
        """What the calls give for a function's parameter or template parameter."""
        function, node = parameter.scope.root, parameter.scope.node
        if type(function) is not ir.Function or node is None:
            return []
        is_template = parameter.syntax in function.template
        parameters = list(function.template if is_template else function.parameters)
        if parameter.syntax not in parameters:
            return []
        place, found = parameters.index(parameter.syntax), []
        for call in self.calls_of(node, parameter.scope.view):
            assert isinstance(call.syntax, ir.Call | ir.Launch)
            callee = call.syntax.callee if type(call.syntax) is ir.Call else children(call.syntax)[0]
            given = (getattr(callee, "arguments", None) or ()) if is_template else call.syntax.arguments
            found += [call.beside(each) for each in given[place : place + 1]]
        return found

    def definitions(self, expression: Expression) -> list[Expression]:
        """One step back: a variable's initializer, assignments and arguments, or what a call returns.

        A compound assignment stands for its own result.
        """
        if type(expression.syntax) is ir.Call:
            return [value for callee in self.callees(expression) for value in returned(callee)]
        variable = self.variable(expression)
        if variable is None or type(variable.syntax) is not ir.Variable:
            return []
        found = [Expression(variable.syntax.value, variable.scope)] if variable.syntax.value else []
        if variable.syntax.type and variable.syntax.specifiers.isdisjoint(("const", "constexpr")):
            for each in self.assignments(variable):
                assert type(each.syntax) is ir.Assignment
                found.append(each if each.syntax.operator else each.beside(each.syntax.right))
        return found + self.arguments_for(variable)

    def receivers(self, value: Expression) -> list[Expression]:
        """One step on: where a value is next read, once it has been assigned, passed or returned as it is."""
        parent, scope = value.parent, value.scope
        match parent:
            case ir.Variable() if parent.value is value.syntax:
                return self.reads(Declaration(parent, scope))
            case ir.Assignment() if parent.right is value.syntax:
                return self.reads_of(value.beside(parent.left))
            case ir.Asm() if value.syntax in parent.outputs:
                return [each for each in self.reads_of(value) if each != value]
            case ir.Jump(kind="return") if scope.node and _function_of(parent, scope) is scope.root:
                return self.calls_of(scope.node, scope.view)
            case ir.Call() if value.syntax in parent.arguments:
                place = list(parent.arguments).index(value.syntax)
                return [
                    read
                    for callee in self.callees(value.beside(parent))
                    if type(callee.root) is ir.Function
                    for parameter in callee.root.parameters[place : place + 1]
                    for read in self.reads(Declaration(parameter, callee))
                ]
        return []

    def spread(self, value: Expression, carries: Callable[[Expression], bool]) -> Iterator[Expression]:
        """Every expression that a value comes to. `carries` says whether an operand hands it on to its parent."""
        pending, seen = [value], {value}
        for place in pending:
            yield place
            parent = place.parent
            is_carried = parent and (type(parent) is ir.Cast or carries(place))
            fresh = [place.beside(parent)] if parent and is_carried else self.receivers(place)
            pending += (each for each in fresh if each not in seen)
            seen.update(fresh)

    def reads(self, variable: Declaration) -> list[Expression]:
        return [each for each in self.references(variable) if not is_overwritten(each)]

    def reads_of(self, target: Expression) -> list[Expression]:
        """Of the variable or field that an assignment's left side or an output argument names, or holds elements of."""
        named = next((each for each in access_path(target.syntax) if isinstance(each, ir.Name | ir.Member)), None)
        variable = self.variable(target.beside(named)) if named else None
        return self.reads(variable) if variable else []

    def ingredients(self, expression: Expression) -> Iterator[Expression]:
        """Its parts, and those of the definitions of the local variables among them."""
        pending, seen = [expression.syntax], {expression.syntax}
        for whole in pending:
            for part in walk(whole):
                yield expression.beside(part)
                variable = expression.scope.locals.get(part)
                if variable and type(variable.syntax) is ir.Variable:
                    values = [variable.syntax.value, *(each.syntax for each in self.assignments(variable))]
                    fresh = [each for each in values if each and each not in seen]
                    seen.update(fresh)
                    pending += fresh

    def sites(self, syntax: ir.Syntax, label: str = "") -> list[Site]:
        """Where a node is written, as the place to edit, and the macro uses that lead there."""
        found = self.scopes.sites(syntax)
        return [site.as_role("edit", label) for site in found[:1]] + [site.as_role("use") for site in found[1:]]


def is_overwritten(reference: Expression) -> bool:
    parent = reference.parent
    return type(parent) is ir.Assignment and parent.left is reference.syntax and not parent.operator
