"""Tells which expressions are surely not constant."""

from wavescope.knowledge.builtins import builtins
from wavescope.program.scopes import Declaration, Scope
from wavescope.program.typing import Typing
from wavescope.syntax import ir


def varies(expression: ir.Syntax, scope: Scope, typing: Typing) -> bool:
    """False also where that is not known, as for a call that may be `constexpr`."""
    pending, seen = [(expression, scope)], set[Declaration]()
    for syntax, around in pending:
        operands: list[ir.Syntax] = []
        match syntax:
            case ir.Name():
                declared = typing.scopes.lookup(syntax, around)
                if declared is None and builtins().values.get(syntax.name):
                    return True
                if declared and declared not in seen and type(variable := declared.syntax) is ir.Variable:
                    seen.add(declared)
                    if _is_set_at_run_time(variable, declared.scope):
                        return True
                    if variable.value and "constexpr" not in variable.specifiers:
                        pending.append((variable.value, declared.scope))
            case ir.Member() if _is_field_of_an_object(syntax, around, typing):
                operands = [syntax.object]
            case ir.Call(callee=ir.Member(object=owner, name=method)):
                if builtins().method_result(typing.name_of(owner, around), method):
                    return True
            case ir.Call(callee=ir.Name()) if not typing.callees(syntax, around):
                # A function of the tree may take an object only for its type.
                operands = [each for each in syntax.arguments if typing.name_of(each, around)]
            case ir.Logical() | ir.Conditional():
                operands = [syntax.left if isinstance(syntax, ir.Logical) else syntax.condition]
            case ir.Binary():
                operands = [syntax.left, syntax.right]
            case ir.Unary() | ir.Cast():
                operands = [syntax.operand]
            case ir.Index():
                operands = [syntax.base, syntax.index]
            case ir.Braces():
                operands = list(syntax.items)
        pending += ((each, around) for each in operands)
    return False


def _is_set_at_run_time(variable: ir.Variable, scope: Scope) -> bool:
    parent = scope.parents.get(variable)
    if variable.type is None or variable in getattr(parent, "template", ()) or "constexpr" in variable.specifiers:
        return False
    is_member = type(parent) is ir.Class and "static" not in variable.specifiers
    return "const" not in variable.specifiers or is_member or isinstance(parent, ir.Function | ir.RangeLoop)


def _is_field_of_an_object(member: ir.Member, scope: Scope, typing: Typing) -> bool:
    """As opposed to a static member, which is as constant through an object as through its class."""
    owner = typing.object_of(member, scope)
    field = typing.scopes.member(owner.declared, member.name) if owner and owner.declared else None
    if field and type(field.syntax) is ir.Variable:
        return "static" not in field.syntax.specifiers
    return bool(owner and owner.builtin)
