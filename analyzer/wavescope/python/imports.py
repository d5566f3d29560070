"""Finds the imports of packages that need an NVIDIA GPU."""

import ast
import re

from wavescope.knowledge.python import package_named, python_table
from wavescope.python.modules import Cursor, Module
from wavescope.python.notes import Notes, place_of
from wavescope.python.usage import Presence

_LATE_IMPORT = re.compile(r"""import_module\(["']([\w.]+)["']\)""")


def observe_imports(module: Module, notes: Notes) -> None:
    """One use for each package and each way in which it is guarded."""
    evaluator, table = notes.evaluator, python_table()
    groups: dict[tuple[str, int], tuple[Presence, list[Cursor]]] = {}
    wanted = {
        (x.offset, package.id) for x in evaluator.project.imports_of(module)[1] if (package := table.package_of(x.name))
    }
    for offset, package_id in sorted(wanted):
        site = module.site_at(offset)
        if site and isinstance(site.statement, ast.Import | ast.ImportFrom):
            presence = evaluator.usage.presence(site)
            if (word := package_named(package_id).ported_by) and evaluator.project.mentions(word):
                presence = Presence(notes.platforms.nvidia, "the tree turns to the package's port for AMD")
            elif module.is_test and "importorskip" in module.text:
                presence = Presence(notes.platforms.nvidia, "in a test that is skipped without the package")
            groups.setdefault((package_id, presence.on & notes.platforms.all), (presence, []))[1].append(site)
    for (package_id, _), (presence, sites) in groups.items():
        notes.add("package", package_id, map(place_of, sites), presence, {})


def observe_late_imports(module: Module, notes: Notes) -> None:
    for found in _LATE_IMPORT.finditer(module.text):
        package = python_table().package_of(found[1])
        call = site.call() if package and (site := module.site_at(found.start())) else None
        if package and call and not any(isinstance(each, ast.Try) for each in call.scope.outward(call.statement)):
            notes.add("package", package.id, [place_of(call)], notes.evaluator.presence(call), {})
