"""The tree's code as one compiler pass sees it."""

from wavescope.program import Node, Program, SourceFile, View
from wavescope.program.bodies import Bodies, Body
from wavescope.program.resolve import Resolver
from wavescope.program.symbols import Declared
from wavescope.syntax import ir


class Code:
    def __init__(self, program: Program, bodies: Bodies, resolver: Resolver, view: View) -> None:
        self.view = view
        self._program = program
        self._bodies = bodies
        self._resolver = resolver

    def function(self, node: Node) -> tuple[Body, ir.Function | None]:
        return self._bodies.function(node, self.view)

    def parts(self, declared: Declared) -> list[ir.Syntax]:
        return self._bodies.declaration(declared, self.view)

    def prototypes(self, node: Node) -> list[ir.Function]:
        parts = (part for each in self._resolver.prototypes(node) for part in self.parts(each))
        return [part for part in parts if type(part) is ir.Function]

    def spelling(self, literal: ir.Literal) -> str:
        """As it is written. The parsed text has every character literal blanked."""
        sites = self._bodies.sites(literal)[:1] if literal.text.endswith("'") else []
        written = (text for site in sites for _, text in site.file.facts.characters.within(site.start, site.end))
        return next(written, literal.text)

    def is_defined(self, name: str) -> bool:
        return self._resolver.is_defined(name)

    def declarations(self, name: str, qualifier: str, file: SourceFile, namespace: str) -> list[Declared]:
        return self._resolver.declarations(name, qualifier, file, namespace, self.view)

    def functions(self, name: str, qualifier: str, file: SourceFile, namespace: str) -> list[Node]:
        return self._resolver.functions(name, qualifier, file, namespace, self.view)

    def methods_named(self, name: str, file: SourceFile) -> list[Node]:
        """Of any class."""
        return self._resolver.methods("", name, file, self.view)

    def methods(self, definition: ir.Class, class_name: str, name: str, file: SourceFile) -> list[Node]:
        """Those written in this definition or outside any, but not in another specialization."""
        nodes = self._resolver.methods(class_name, name, file, self.view) if class_name else []
        if not nodes or not (sites := self._bodies.sites(definition)):
            return nodes
        own = sites[-1]
        inside = [node for node in nodes if node.file is own.file and own.start <= node.start < own.end]
        return inside or [
            node for node in nodes if not any(each.body_start < node.start < each.end for each in node.file.classes)
        ]

    def conversion_names(self, class_name: str, file: SourceFile) -> list[str]:
        methods = self._program.symbols.methods(class_name, file)
        return sorted({node.name for node in methods if node.name.startswith("operator ")})
