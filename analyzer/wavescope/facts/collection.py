"""Gathers the facts of a whole tree, from the cache or from worker processes."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec
from msgspec import Struct

from wavescope.decoding import decode
from wavescope.discover import Tree
from wavescope.discover.kinds import is_template
from wavescope.errors import WavescopeError
from wavescope.facts.extraction import extract_facts, extract_template_facts
from wavescope.facts.includes import IncludeResolver
from wavescope.facts.packing import packed
from wavescope.facts.schema import FileFacts
from wavescope.facts.survey import Survey, Surveyor, digest_of
from wavescope.model import FileNote
from wavescope.runtime.cache import Cache, cache_key
from wavescope.runtime.workers import Failure, run_tasks
from wavescope.syntax.attributes import SPACES, Attribute, candidate, learn_attributes
from wavescope.syntax.words import words_of


class TreeFacts(Struct):
    tree: Tree
    resolver: IncludeResolver
    surveys: dict[str, Survey] = {}  # of every readable file
    attributes: dict[str, Attribute] = {}
    files: dict[str, FileFacts] = {}  # of those that concern the GPU, sorted by path
    skipped: list[FileNote] = []


def collect_facts(
    tree: Tree,
    include_dirs: Sequence[str],
    *,
    defines: Sequence[str] = (),
    cache: Cache,
    jobs: int,
    every_file: bool,
    progress: Callable[[int, int], None],
) -> TreeFacts:
    """`every_file` also reads plain host code, whose only use is to tell who calls the launchers.

    `defines` are the `NAME=VALUE` of command lines, which may be what makes a function a kernel.
    The project's files that sources include become sources of `tree`, whatever their suffix or their folder.
    """
    found = TreeFacts(tree, IncludeResolver(tree, include_dirs))
    surveyor = Surveyor(cache, str(tree.root.resolve()))
    for path in tree.sources:
        _survey_file(found, surveyor, path)
    pairs = (define.partition("=") for define in defines)
    given = [candidate(name, False, value) for name, _, value in pairs if any(space in value for space in SPACES)]
    wanted = _wanted_files(found, surveyor, every_file, {each.name for each in given})
    surveyor.save()
    found.attributes = learn_attributes([*(each for path in wanted for each in found.surveys[path].candidates), *given])
    salt = cache_key("facts", msgspec.msgpack.encode(found.attributes))
    known = {
        path: _sharing_names(cache.get(_key(salt, path, found.surveys[path].digest), FileFacts)) for path in wanted
    }
    missing = sorted((path for path in wanted if known[path] is None), key=lambda path: -found.surveys[path].lines)
    finished = iter(range(1, len(missing) + 1))
    results = run_tasks(
        lambda path: _extract(path, tree.read(path), found.attributes, cache, salt),
        missing,
        jobs=jobs,
        on_done=lambda: progress(next(finished), len(missing)),
    )
    for path in reversed(missing):
        result = results.pop()  # so that a large tree is not held twice
        if isinstance(result, Failure):
            found.skipped.append(FileNote(path=path, reason=result.reason))
            del found.surveys[path]
        else:
            known[path] = _sharing_names(msgspec.msgpack.decode(result, type=FileFacts))
    found.files = {path: facts for path, facts in known.items() if facts is not None}
    return found


def _sharing_names(facts: FileFacts | None) -> FileFacts | None:
    """Decoding makes a new string for each mention of a name: much of a large tree's memory."""
    if facts:
        facts.names = list(map(sys.intern, facts.names))
        for part in (part for function in facts.functions for part in function.references):
            part.names = list(map(sys.intern, part.names))
    return facts


def _survey_file(found: TreeFacts, surveyor: Surveyor, path: str) -> None:
    try:
        found.surveys[path] = surveyor.survey(path, found.tree.read(path))
    except WavescopeError as error:
        found.skipped.append(FileNote(path=path, reason=str(error)))


def _wanted_files(found: TreeFacts, surveyor: Surveyor, every_file: bool, given: set[str]) -> list[str]:
    tree, tried = found.tree, set(found.tree.sources)

    def with_includes(paths: Iterable[str]) -> set[str]:
        reached = set(paths)
        pending = sorted(reached)
        while pending:
            for included in _included_by(found, pending.pop()):
                if included not in tried:
                    tried.add(included)
                    _survey_file(found, surveyor, included)
                if included in found.surveys and included not in reached:
                    reached.add(included)
                    pending.append(included)
        return reached

    own = with_includes(found.surveys) - found.resolver.external  # host code may be all that includes a kernel
    wanted = with_includes(path for path in own if every_file or found.surveys[path].concerns_gpu)
    wanted |= with_includes(_users_of_gpu_macros(found, own - wanted, given))
    tree.sources = sorted({*tree.sources, *(wanted & own)})
    tree.skipped = [note for note in tree.skipped if note.path not in wanted]
    return sorted(wanted)


def _included_by(found: TreeFacts, path: str) -> list[str]:
    return [each for header in found.surveys[path].includes if (each := found.resolver.resolve(path, header))]


def _users_of_gpu_macros(found: TreeFacts, paths: set[str], given: set[str]) -> list[str]:
    """Those of `paths` that name no GPU, but write a kernel or a launch through a `given` macro or another file's."""
    surveys = found.surveys
    macros = given.union(*(seen.gpu_macros for seen in surveys.values())) if paths else set()
    uses = [use for seen in surveys.values() for use in seen.macro_uses] if macros else []
    while fresh := {name for name, used in uses if not macros.isdisjoint(used)} - macros:
        macros |= fresh
    includes = {path: _included_by(found, path) for path in (surveys if macros else ())}
    seeing = {path for path, seen in surveys.items() if given or seen.gpu_macros}
    while fresh := {path for path, included in includes.items() if not seeing.isdisjoint(included)} - seeing:
        seeing |= fresh
    while fresh := {each for path in seeing for each in includes.get(path, ())} - seeing:  # it may lean on its includer
        seeing |= fresh
    return [path for path in paths & seeing if not macros.isdisjoint(_words_in(found.tree, path))]


def _words_in(tree: Tree, path: str) -> set[str]:
    try:
        return words_of(decode(tree.read(path)))
    except WavescopeError:
        return set()


def _key(salt: str, path: str, digest: str) -> str:
    return cache_key(salt, digest, "template" if is_template(path) else "source")


def _extract(path: str, data: bytes, attributes: Mapping[str, Attribute], cache: Cache, salt: str) -> bytes:
    extract = extract_template_facts if is_template(path) else extract_facts
    encoded = msgspec.msgpack.encode(packed(extract(decode(data), attributes)))
    cache.put(_key(salt, path, digest_of(data)), msgspec.Raw(encoded))
    return encoded
