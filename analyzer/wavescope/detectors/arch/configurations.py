"""The grid, the block and the shared memory of a launch, however it is spelled."""

from collections.abc import Iterator
from typing import NamedTuple

from wavescope.knowledge.toolkit import runtime_name, toolkit
from wavescope.program.flow import Expression, name_of
from wavescope.program.scopes import Scope
from wavescope.syntax import ir


class Configuration(NamedTuple):
    at: Expression
    grid: Expression
    block: Expression
    shared: Expression | None


def configurations(function: Scope) -> Iterator[Configuration]:
    for syntax in function.parents:
        if type(syntax) is ir.Launch:
            given = syntax.configuration[:3]
        elif type(syntax) is ir.Call and (places := toolkit().launches.get(runtime_name(name_of(syntax)))):
            given = [syntax.arguments[place] for place in places if place < len(syntax.arguments)]
        else:
            continue
        if len(given) > 1:
            grid, block, *shared = (Expression(each, function) for each in given)
            yield Configuration(Expression(syntax, function), grid, block, next(iter(shared), None))
