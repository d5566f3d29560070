"""Finds every `asm` statement of the program, written out or behind macros, as each compiler would read it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from wavescope.detectors.ptx.assembly import HOLE
from wavescope.detectors.ptx.template import KEYWORDS, Template, keyword_positions, opening_bracket, read_template
from wavescope.knowledge.targets import Target
from wavescope.program import NVIDIA_DEVICE, Node, Program, Site, SourceFile, View
from wavescope.syntax.brackets import closing
from wavescope.syntax.directives import join_lines
from wavescope.syntax.expansion import ExpansionTooLarge
from wavescope.syntax.text import Span, Text

_LONGEST_STATEMENT = 200_000  # characters; generated matrix code has statements of a thousand lines
_TEMPLATE_END = re.compile(r"[:;]")


class Asm(Struct, frozen=True):
    """One statement in one function. A macro's statement is here once for each use."""

    site: Site  # where its text is written
    uses: tuple[Site, ...]  # the macro uses that lead from the function to `site`, outermost first
    template: Template

    @property
    def place(self) -> Site:
        """Where it ends up."""
        return self.uses[0] if self.uses else self.site


def find_statements(program: Program, targets: Sequence[Target]) -> dict[Asm, set[View]]:
    """Each statement, with the device passes that read it this way. A pass that skips it may be among them."""
    views = [*(View(target, True) for target in targets), NVIDIA_DEVICE]
    keywords = list(_without_repeats(program.occurrences(KEYWORDS), program.largest_function))
    found: dict[Asm, set[View]] = {}
    for keyword in keywords:
        if not keyword.file.directive_at(keyword.start):
            for asm, readers in _written_out(program, _with_brackets(keyword), views):
                found.setdefault(asm, set()).update(readers)
    for name in program.occurrences(_wrappers(program)):
        for view in () if name.file.directive_at(name.start) else _arriving(program, name, views):
            for asm in _behind_macro(program, _with_brackets(name), view):
                found.setdefault(asm, set()).add(view)
    expanded = {(asm.site.file, asm.site.start) for asm in found if asm.uses}
    for keyword in keywords:
        if (macro := _macro_at(keyword)) and (keyword.file, keyword.start) not in expanded:
            found |= {asm: set(views) for asm in _unexpanded(program, _with_brackets(keyword), macro)}
    return found


def _without_repeats(keywords: Iterable[Site], largest: int) -> Iterator[Site]:
    """Generated kernels repeat a statement thousands of times. Past the size limit, its first use stands for all."""
    seen: set[tuple[Node, int, str]] = set()
    for keyword in keywords:
        file, owner = keyword.file, keyword.owner
        if owner and owner.end - owner.start > largest:
            end = _TEMPLATE_END.search(file.code, keyword.end, owner.end)
            key = owner, file.branch_at(keyword.start), file.text(keyword.end, end.start() if end else owner.end)
            if key in seen:
                continue
            seen.add(key)
        yield keyword


def _arriving(program: Program, site: Site, views: Sequence[View]) -> list[View]:
    """The passes that come to a place, and NVIDIA's in any case, so that guarded code is read once."""
    return [view for view in views if not view.target or program.preprocessor.state_at(site.file, site.start, view)]


def _macro_at(site: Site) -> Node | None:
    owner = site.owner
    return owner if owner and owner.kind == "macro" and site.start >= owner.facts.body_start else None


def _with_brackets(word: Site) -> Site:
    """The word, with the qualifiers and the bracket that follow it."""
    file, macro = word.file, _macro_at(word)
    limit = macro.end if macro else word.start + _LONGEST_STATEMENT
    opening = opening_bracket(file.code[word.start : min(limit, word.start + 200)].replace("\\", " "), 0)
    if opening is None:
        return word
    end = closing(file.code, word.start + opening, limit)
    # Two `#if` arms may each open the bracket that one later line closes.
    return word.spanning(word.start, end if end > 0 else max(file.code.find(";", word.end, limit), word.end))


def _wrappers(program: Program) -> set[str]:
    """The macros that hold `asm`, and those that use them."""
    macros = [
        macro for file in program.by_path.values() if not KEYWORDS.isdisjoint(file.names) for macro in file.macros
    ]
    import networkx

    holders = [macro for macro in macros if not KEYWORDS.isdisjoint(macro.names)]
    users = networkx.subgraph_view(program.graph.digraph.reverse(copy=False), filter_node=lambda n: n.kind == "macro")
    return {macro.name for layer in networkx.bfs_layers(users, holders) for macro in layer} - KEYWORDS


def _expand(program: Program, site: Site, view: View) -> Text:
    try:
        return program.preprocessor.expand(site.file, site.start, site.end, view, keep=KEYWORDS.__contains__)
    except ExpansionTooLarge:
        return Text.at(join_lines(site.file.text(site.start, site.end)), site.file.path, site.start)


def _written_out(program: Program, site: Site, views: Sequence[View]) -> Iterator[tuple[Asm, Sequence[View]]]:
    template = read_template(site.file.text(site.start, site.end))
    if template and HOLE not in template.text and "#" not in site.code:
        yield Asm(site, (), template), views
        return
    for view in _arriving(program, site, views) if template else ():
        if expanded := read_template(_expand(program, site, view).string):
            yield Asm(site, (), expanded), [view]


def _behind_macro(program: Program, use: Site, view: View) -> Iterator[Asm]:
    text = _expand(program, use, view)
    for position in keyword_positions(text.string):
        keyword, uses = text.locate(position, position + 1)
        template = read_template(text.string, position)
        chain = [_site(program, span) for span in (*uses, keyword) if span.path in program.by_path]
        if template and uses and len(chain) > len(uses):
            *outer, site = chain
            site = _with_brackets(site)
            while outer and (site.file.external or _only_forwards(site)):
                site = _with_brackets(outer.pop())
            yield Asm(site, tuple(each for each in outer if not each.file.external), template)


def _site(program: Program, span: Span) -> Site:
    file: SourceFile = program.by_path[span.path]
    return Site(file, span.start, span.end)


def _only_forwards(site: Site) -> bool:
    """True in `#define ASM asm volatile` and `#define PTX(...) asm(__VA_ARGS__)`, whose users write the text."""
    macro = _macro_at(site)
    if macro is None:
        return False
    parameters = macro.file.facts.macros[macro.file.macros.index(macro)].parameters or []
    _, bracket, inside = site.code.partition("(")
    first = "".join(inside.replace("\\", " ").partition(":")[0].split()).strip("#)")
    return not bracket or first in ("__VA_ARGS__", *(parameter.rstrip(". ") for parameter in parameters))


def _unexpanded(program: Program, site: Site, macro: Node) -> Iterator[Asm]:
    """A statement in a macro that has no use, or none that could be expanded: its parameters stay holes."""
    template = read_template(_expand(program, site, NVIDIA_DEVICE).string)
    if template and not _only_forwards(site):
        mentions = [each for user in program.graph.callers(macro) for each in user.find(macro.name)]
        yield from [Asm(site, (mention,), template) for mention in mentions] or [Asm(site, (), template)]
