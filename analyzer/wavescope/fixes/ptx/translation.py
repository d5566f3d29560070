"""Turns the text and the operands of one `asm` statement into C++ statements."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wavescope.fixes.ptx.mnemonic import Form, Untranslatable, form_of
from wavescope.knowledge.fixes import ptx_table

CARRY = "ptx_carry"

_REGISTER_TYPES = {"r": "uint32_t", "l": "uint64_t", "h": "uint16_t", "f": "float", "d": "double", "n": ""}
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_STATEMENT = re.compile(r"[\s{}]*(?:@\s*(?P<guard>!?\s*[\w%$]+)\s+)?(?P<mnemonic>[\w.:]*)\s*(?P<rest>.*)", re.DOTALL)
_DECLARATION = re.compile(r"\.reg\s*\.(\w+)\s+(.*)", re.DOTALL)
_OPERAND = re.compile(r"\s*((?:\{[^}]*\}|[^,{])+)")
_FLOAT_BITS = re.compile(r"0(?:[fF]([0-9a-fA-F]{8})|[dD]([0-9a-fA-F]{16}))")
_CONSTANT = re.compile(r"(?:0[xX][0-9a-fA-F]+U?|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?U?|[-+~&|^()<>*\s])++")
_ADDRESS = re.compile(r"\[\s*([\w%$]+)\s*(?:\+\s*([^\]]+?)\s*)?\]")
_PLAIN = re.compile(r"[\w.]+(?:->\w+|\.\w+|\[[^\[\]]*\])*|[\w<>:]+\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_HAS_EFFECT = re.compile(r"\+\+|--|[^=!<>]=(?!=)|(?<!sizeof)(?<=\w)\s*\(")


class Operand(NamedTuple):
    constraint: str
    code: str


class Translation(NamedTuple):
    lines: list[str]  # a tab stands for one level of indentation
    lanes: bool = False
    sets_carry: bool = False
    inherits_carry: bool = False  # it reads the flag that an earlier statement has set
    leaves_carry: bool = False  # the flag that it sets last is for a later one


class _Register(NamedTuple):
    code: str
    type: str  # what it holds, in C++; empty for a constant
    is_given: bool = False  # an expression of the project's, whose own type only has the same size


class _Instruction(NamedTuple):
    guard: str
    form: Form
    operands: list[str]


def translate(text: str, operands: Sequence[Operand], is_volatile: bool) -> Translation:
    declared, instructions = _read(text, is_volatile)
    kinds = [each.constraint.lstrip("=+&") for each in operands]
    if unknown := set(kinds) - _REGISTER_TYPES.keys():
        raise Untranslatable(f'the constraint "{min(unknown)}" has no plain equivalent')
    registers = {
        f"%{number}": _Register(each.code, _REGISTER_TYPES[kinds[number]], True) for number, each in enumerate(operands)
    }
    before, after = [], []
    # Like `asm`, this reads every input once, and before it writes any output.
    if len(instructions) > 1 or any(_HAS_EFFECT.search(each.code) for each in operands):
        is_guarded = any(each.guard for each in instructions)
        for number, each in enumerate(operands):
            given = registers[f"%{number}"]
            if not given.type:
                continue
            local = registers[f"%{number}"] = _Register(f"ptx_{number}", given.type)
            is_output = each.constraint[0] in "=+"
            if is_output and _HAS_EFFECT.search(each.code):
                before.append(f"auto& ptx_out{number} = {each.code}")
                given = given._replace(code=f"ptx_out{number}")
            is_read = each.constraint[0] != "=" or is_guarded
            before.append(f"{local.type} {local.code}" + f" = {_as(given, local.type)}" * is_read)
            after += [_assignment(given, local.code, local.type)] * is_output
    for name, type_ in declared.items():
        registers[name] = _Register(f"ptx_{name.lstrip('%').replace('$', '_')}_", type_)
        before.append(f"{type_} {registers[name].code} = {{}}")
    body = [line for each in instructions for line in _Writer(registers).statements(each)]
    carries = [each.form.code for each in instructions if CARRY in each.form.code]
    return Translation(
        [*(f"{line};" for line in before), *body, *(f"{line};" for line in after)],
        lanes=any(each.form.lanes for each in instructions) or bool(re.search(r"%lane|WARP_SZ", text)),
        sets_carry=any("_cc(" in code for code in carries),
        inherits_carry=bool(carries) and f"0, {CARRY})" not in carries[0],
        leaves_carry=bool(carries) and "_cc(" in carries[-1],
    )


def _read(text: str, is_volatile: bool) -> tuple[dict[str, str], list[_Instruction]]:
    text = _COMMENT.sub("", text).replace("%%", "%")
    if text.count("{") != text.count("}"):
        raise Untranslatable("its block goes on in another `asm` statement")
    declared: dict[str, str] = {}
    instructions = []
    for written in text.split(";"):
        parts = _STATEMENT.fullmatch(written)
        assert parts
        if declaration := _DECLARATION.fullmatch(written.lstrip("{} \n\t")):
            type_ = ptx_table().types.get(declaration[1])
            for name, count in re.findall(r"([\w%$]+)(?:<(\d{1,3})>)?", declaration[2]):
                for each in [f"{name}{index}" for index in range(int(count))] if count else [name]:
                    if not type_ or declared.setdefault(each, type_) != type_:
                        raise Untranslatable(f"its register `{each}` has no plain type")
        elif parts["mnemonic"] != ".pragma" and (parts["mnemonic"] or parts["rest"]):
            operands = [each.strip() for each in _OPERAND.findall(parts["rest"].strip())]
            operands = operands[:-1] if "L2::cache_hint" in parts["mnemonic"] else operands
            form = form_of(parts["mnemonic"], len(operands), is_volatile)
            instructions.append(_Instruction("".join((parts["guard"] or "").split()), form, operands))
    if declared and not instructions:
        raise Untranslatable("it declares registers for other `asm` statements")
    return declared, instructions


def _is_integer(type_: str) -> bool:
    return "int" in type_ or type_ == "bool"


def _bits(type_: str) -> int:
    digits = re.search(r"\d+", type_)
    return int(digits[0]) * (2 if type_.endswith("x2") else 1) if digits else 64 if type_ == "double" else 32


def _enclosed(code: str) -> str:
    return code if _PLAIN.fullmatch(code) else f"({code})"


def _as(register: _Register, type_: str) -> str:
    """A register's bits as a value of the type."""
    if register.type == type_ and (not register.is_given or not _is_integer(type_)):
        return _enclosed(register.code)
    if not register.type or (_is_integer(type_) and _is_integer(register.type)):
        return f"{type_}({register.code})"
    if _bits(type_) > _bits(register.type):
        raise Untranslatable("one of its operands is narrower than its instruction")
    return f"ptx_as<{type_}>({_as(register, register.type)})"


def _flushed(code: str, type_: str, form: Form) -> str:
    function = {"f32": "ptx_ftz", "f64": "ptx_ftz", "f32x2": "ptx_ftz2"}.get(type_)
    return f"{function}({code})" if form.flushes and function else code


def _assignment(register: _Register, code: str, type_: str) -> str:
    if not register.type or _bits(type_) > _bits(register.type):
        raise Untranslatable("one of its results has no register to hold it")
    if _is_integer(type_) and _is_integer(register.type):
        code = f"{type_}({code})" if _bits(type_) < _bits(register.type) else code
    elif type_ != register.type:
        holder = f"uint{_bits(type_)}_t" if _is_integer(register.type) else register.type
        code = f"ptx_as<{holder}>({type_}({code}))"
    may_be_pointer = register.is_given and register.type == "uint64_t"
    return f"ptx_set({register.code}, {code})" if may_be_pointer else f"{register.code} = {code}"


class _Writer:
    def __init__(self, registers: dict[str, _Register]) -> None:
        self._registers = registers
        self._types = ptx_table().types

    def statements(self, instruction: _Instruction) -> list[str]:
        form, operands = instruction.form, list(instruction.operands)
        target, _, predicate = operands.pop(0).partition("|") if form.types[0] != "-" else ("", "", "")
        if predicate and "$p" not in form.code:
            raise Untranslatable("a second predicate has no plain equivalent")
        sources = [self._source(each, type_, form) for each, type_ in zip(operands, form.types[1:], strict=True)]
        code = form.code.replace("$p", f"&{self._register(predicate).code}" if predicate else "nullptr")
        code = re.sub(r"\$(\d)", lambda found: sources[int(found[1]) - 1], code)
        lines = self._results(target.strip(), code, form) if target else [code]
        guard = f"if ({self._source(instruction.guard, 'pred', form)}) " if instruction.guard else ""
        if len(lines) == 1:
            return [f"{guard}{lines[0]};"]
        return [f"{guard}{{", *(f"\t{line};" for line in lines), "}"]

    def _register(self, name: str) -> _Register:
        name = name.strip()
        special, _, axis = name.partition(".")
        if name in self._registers:
            return self._registers[name]
        if code := ptx_table().registers.get(special):
            return _Register(f"{code}.{axis}" if axis else code, "uint64_t" if "64" in special else "uint32_t")
        raise Untranslatable(f"`{name}` has no plain equivalent")

    def _parts(self, written: str, type_: str, form: Form) -> tuple[list[str], str, str]:
        """The names in braces, the type of each, and that of their vector."""
        names = [each.strip() for each in written.strip("{}").split(",")]
        part = type_ if form.vector else f"b{_bits(self._types[type_]) // len(names)}"
        if part not in self._types or len(names) != (form.vector or len(names)):
            raise Untranslatable(f"`{written}` has no plain equivalent")
        return names, part, f"ptx_vector<{self._types[part]}, {len(names)}>"

    def _source(self, written: str, type_: str, form: Form) -> str:
        if type_ == "@":
            return self._address(written)
        if type_ == "zero":
            if written != "0":
                raise Untranslatable("a named barrier has no plain equivalent")
            return ""
        if written.startswith("{") and "," in written:
            names, part, vector = self._parts(written, type_, form)
            code = f"{vector}{{{', '.join(self._source(name, part, form) for name in names)}}}"
            return code if form.vector else f"ptx_as<{self._types[type_]}>({code})"
        written, cpp = written.strip("{} "), self._types[type_]
        if written.startswith("!"):
            return f"!{self._source(written[1:], type_, form)}"
        if bits := _FLOAT_BITS.fullmatch(written):
            return f"ptx_as<{cpp}>(0x{bits[1] or bits[2]}{'u' if bits[1] else 'ull'})"
        if _CONSTANT.fullmatch(written):
            return f"{written.rstrip('U')}u" if cpp == "uint32_t" and written.isalnum() else f"{cpp}({written})"
        code = _as(self._register(written), cpp)
        return _flushed(code, type_, form)

    def _address(self, written: str) -> str:
        found = _ADDRESS.fullmatch(written)
        base = self._register(found[1]) if found else None
        if not found or not base or base.type != "uint64_t":
            raise Untranslatable(f"the address `{written}` is no pointer")
        if not found[2]:
            return _enclosed(base.code)
        offset = found[2] if _CONSTANT.fullmatch(found[2]) else self._register(found[2]).code
        return f"({_as(base, 'uint64_t')} + {_enclosed(offset)})"

    def _results(self, target: str, code: str, form: Form) -> list[str]:
        type_ = form.types[0]
        if "," not in target:
            code = _flushed(code, type_, form)
            name = target.strip("{} ")
            return [code if name == "_" else _assignment(self._register(name), code, self._types[type_])]
        names, part, vector = self._parts(target, type_, form)
        whole = code if form.vector else f"ptx_as<{vector}>({code})"
        wanted = ((index, name) for index, name in enumerate(names) if name != "_")
        each = [_assignment(self._register(name), f"ptx_parts[{index}]", self._types[part]) for index, name in wanted]
        return [f"const auto ptx_parts = {whole}", *each]
