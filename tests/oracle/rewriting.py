"""Turns preprocessed CUDA into C++ that calls the scheduler."""

import re

LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'"""
TEMPLATE_ARGUMENTS = r"<(?![^;{}\n(]*\))[^;{}\n]*?>"  # Not the comparison in `if (n < 64) kernel<4><<<`.
LAUNCH = rf"((?:\w+\s*::\s*)*\w+\s*(?:{TEMPLATE_ARGUMENTS})?)\s*<<\s*<([^;]*?)>>\s*>\s*(?=\()"
EXTERN_SHARED = r"(?:extern\s+thread_local|thread_local\s+extern)\b([^;]*?)(\w+)\s*\[\s*\]([^;]*);"
OPERAND = r"(?!const\b|noexcept\b|override\b)&?\s*(?:\w+::)*\w+\s*(?:<[\w\s:,<>]*>)?"
CAST_TO_VOID = rf"\(\s*(?:const\s+)?void\s*\*\s*\)\s*({OPERAND})(?=\s*(?:[,;)}}]|:(?!:)))"
NAMED_CAST_TO_VOID = r"\breinterpret_cast\s*<\s*(?:const\s+)?void\s*\*\s*>"


def _closing(text: str, start: int) -> int:
    """The index of the parenthesis that closes the one at `start`."""
    depth = 0
    for token in re.compile(LITERAL + r"|[()]").finditer(text, start):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if not depth:
            return token.start()
    return start


def _outside_literals(pattern: str, text: str) -> list[re.Match[str]]:
    """Last first, so that an edit leaves the offsets of the rest alone."""
    return [match for match in re.finditer(rf"{LITERAL}|\b{pattern}", text) if match[1]][::-1]


def _dynamic_shared_memory(text: str) -> str:
    pointer = r"typedef \1 \2_t[]\3; static const auto \2 = (std::decay_t<\2_t>)::lanes::dynamic_shared;"
    return re.sub(EXTERN_SHARED, pointer, text)


def _launches(text: str) -> str:
    for match in _outside_literals(LAUNCH, text):
        end = _closing(text, match.end())
        arguments = text[match.end() + 1 : end].replace("__null", "nullptr")
        call = f"::lanes::launch(::lanes::config({match[2]}), [&](auto&... a_) {{ {match[1]}(a_...); }}"
        text = text[: match.start()] + call + ("," if arguments.strip() else "") + arguments + text[end:]
    return text


def _casts(text: str) -> str:
    """A kernel that is launched through a `void*` must leave its signature behind."""
    return re.sub(NAMED_CAST_TO_VOID, "::lanes::untyped", re.sub(CAST_TO_VOID, r"::lanes::untyped(\1)", text))


def _while_loops(text: str) -> str:
    """As a `for`, a loop has one back edge, so lanes that `continue` wait for the rest of their wave."""
    for match in _outside_literals(r"(while)\s*(?=\()", text):
        end = _closing(text, match.end())
        if end > match.end() and not text[end + 1 :].lstrip().startswith(";"):
            text = f"{text[: match.start()]}for (;{text[match.end() + 1 : end]};(void)0{text[end:]}"
    return text


def rewrite(text: str) -> str:
    return _while_loops(_launches(_casts(_dynamic_shared_memory(text))))
