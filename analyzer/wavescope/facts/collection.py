"""Gathers the facts of a whole tree, from the cache or from worker processes."""

import sys
from collections.abc import Callable, Mapping, Sequence

import msgspec
from msgspec import Struct

from wavescope.discover import Tree
from wavescope.errors import WavescopeError
from wavescope.facts.extraction import extract_facts
from wavescope.facts.includes import IncludeResolver
from wavescope.facts.packing import packed
from wavescope.facts.schema import FileFacts
from wavescope.facts.survey import Survey, Surveyor, digest_of
from wavescope.model import FileNote
from wavescope.runtime.cache import Cache, cache_key
from wavescope.runtime.workers import Failure, run_tasks
from wavescope.syntax.attributes import Attribute, learn_attributes
from wavescope.syntax.decoding import decode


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
    cache: Cache,
    jobs: int,
    every_file: bool,
    progress: Callable[[int, int], None],
    meanwhile: Callable[[], object] = lambda: None,
) -> TreeFacts:
    """`every_file` also reads plain host code, whose only use is to tell who calls the launchers."""
    found = TreeFacts(tree, IncludeResolver(tree.root, tree.sources, include_dirs))
    surveyor = Surveyor(cache, str(tree.root.resolve()))
    for path in tree.sources:
        _survey_file(found, surveyor, path)
    wanted = _with_includes(
        found, surveyor, [p for p, seen in found.surveys.items() if every_file or seen.concerns_gpu]
    )
    surveyor.save()
    found.attributes = learn_attributes(each for path in wanted for each in found.surveys[path].candidates)
    salt = cache_key("facts", msgspec.msgpack.encode(found.attributes))
    known = {path: _sharing_names(cache.get(cache_key(salt, found.surveys[path].digest), FileFacts)) for path in wanted}
    missing = sorted((path for path in wanted if known[path] is None), key=lambda path: -found.surveys[path].lines)
    finished = iter(range(1, len(missing) + 1))
    results = run_tasks(
        lambda path: _extract(tree.read(path), found.attributes, cache, salt),
        missing,
        jobs=jobs,
        on_done=lambda: progress(next(finished), len(missing)),
        meanwhile=meanwhile,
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


def _with_includes(found: TreeFacts, surveyor: Surveyor, paths: list[str]) -> list[str]:
    tried = {*found.tree.sources}
    wanted, pending = set(paths), list(paths)
    while pending:
        path = pending.pop()
        for header in found.surveys[path].includes:
            included = found.resolver.resolve(path, header)
            if included and included not in tried:  # outside the tree, found through an include folder
                tried.add(included)
                _survey_file(found, surveyor, included)
            if included in found.surveys and included not in wanted:
                wanted.add(included)
                pending.append(included)
    return sorted(wanted)


def _extract(data: bytes, attributes: Mapping[str, Attribute], cache: Cache, salt: str) -> bytes:
    encoded = msgspec.msgpack.encode(packed(extract_facts(decode(data), attributes)))
    cache.put(cache_key(salt, digest_of(data)), msgspec.Raw(encoded))
    return encoded
