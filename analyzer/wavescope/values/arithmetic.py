"""Operators on values: folds constants, and marks what is cut up by a width."""

from functools import lru_cache

from wavescope.syntax.conditions import calculate
from wavescope.values.objects import Pointer
from wavescope.values.places import Place
from wavescope.values.trace import Combination, Guards, MaskUse, Trace
from wavescope.values.value import NVIDIA_WIDTH, UNKNOWN, Mark, MarkKind, Value, merge_marks, width_mark

FULL_32 = 0xFFFFFFFF
POSITIONS: tuple[MarkKind, ...] = ("lane", "group", "count")

_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_NEGATED: dict[MarkKind, MarkKind] = {"leader": "not-leader", "first": "not-first", "bound": "not-bound"}
_NEGATED |= {negative: positive for positive, negative in _NEGATED.items()}
_WIDTH_LIKE = (NVIDIA_WIDTH, NVIDIA_WIDTH - 1, NVIDIA_WIDTH // 2, 5, FULL_32)


def negate(marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    return marks and tuple(mark._replace(kind=_NEGATED[mark.kind]) if mark.kind in _NEGATED else mark for mark in marks)


def is_bounded(guards: Guards) -> bool:
    """Whether a condition keeps the higher lanes out."""
    return any(mark.kind in ("bound", "leader") or (mark.kind == "first" and not mark.hardware) for mark in guards)


def wrap(number: int, bits: int, unsigned: bool) -> int:
    return number & ((1 << bits) - 1) if bits and unsigned else number


class Arithmetic:
    def __init__(self, trace: Trace, wave_size: int) -> None:
        self.trace = trace
        self.wave_size = wave_size

    def is_width(self, value: Value, number: int | None = None) -> bool:
        """Whether a constant, read as `number`, is a fixed 32 or the hardware's width."""
        number = value.constant if number is None else number
        return bool(value.trail) and number == (self.wave_size if value.hardware else NVIDIA_WIDTH)

    def mark(self, kind: MarkKind, width: Value, at: Place) -> Mark:
        mark = width_mark(kind, width, at)
        self.trace.widths.append(mark)
        return mark

    def note_threshold(self, threads: Value, at: Place) -> None:
        """One warp's threads, or two, as a fixed number."""
        if threads.constant in (NVIDIA_WIDTH, 2 * NVIDIA_WIDTH) and not threads.hardware and not threads.role:
            self.trace.shaped_by_32.append(at)

    def binary(self, operator: str, left: Value, right: Value, at: Place, guards: Guards) -> Value:
        if operator in ("&&", "||"):
            return _logical(operator, left, right)
        if left.ballot or right.ballot:
            return self._on_mask(operator, left, right, at, guards)
        result = _fold(operator, left, right)
        if _are_plain(left, right):
            if operator in _COMPARISONS:
                return Value(result.constant, not_constant=result.not_constant)
            if operator in ("+", "-", "^", "|") or (
                operator == "*" and NVIDIA_WIDTH not in (left.constant, right.constant)
            ):
                return result
        if left.role in ("thread", "block-size") and (operator in _COMPARISONS or operator == "+"):
            self.note_threshold(right, at)
        if operator in _COMPARISONS:
            return self._compare(operator, left, right, result, at, guards)
        if operator in ("+", "-"):
            return _with_offset(self._sum(operator, left, right, result, at, guards), left, right)
        if operator == "^":
            return _with_offset(result, left, right)
        if operator == ">>" and left.constant == FULL_32 and (bits := self._lane_bits(left, right, at, guards)):
            return bits
        if operator == "*":
            return self._product(left, right, right.constant, result, at)
        if operator == "<<":
            return self._shift_left(left, right, result, at, guards)
        if operator in ("/", ">>"):
            is_shift = operator == ">>" and right.constant is not None and 0 <= right.constant < 32
            number = 1 << (right.constant or 0) if is_shift else right.constant if operator == "/" else None
            return self._quotient(left, right, number, result, at)
        if operator == "&" and left.constant is not None:
            left, right = right, left
        if operator in ("%", "&") and right.constant is not None and not result.numbers:
            return self._remainder(left, right, right.constant + (operator == "&"), result, at)
        return result

    def _sum(self, operator: str, left: Value, right: Value, result: Value, at: Place, guards: Guards) -> Value:
        finds_lane = operator == "-" and left.role == "thread" and _starts_group(right)
        if (left.marks and right.marks) or (left.role == "thread" and right.numbers) or finds_lane:
            self.trace.combinations.append(Combination(operator, left, right, at, guards))
        if finds_lane and right.unit:
            lane = right.unit._replace(kind="lane", at=at)
            self.trace.widths.append(lane)
            return Value(bits=left.bits, marks=(lane,), pure=True, lane_scale=1, varies=lane.hardware)
        for position, rest in ((left, right), (right, left)):
            if type(position.target) is Pointer:
                return result.but(target=position.target)
            if position.pure and rest.block_axis:
                waves = (mark for mark in position.marked("group") if mark.hardware and not mark.implied)
                self.trace.items_per_wave += [(rest.block_axis, mark, rest.factor) for mark in waves]
            if position.role == "thread" and rest.role != "thread":
                whole = rest.role == "block-multiple" or (
                    rest.unit and position.pure and _same_width(position, rest.unit)
                )
                marks = tuple(mark for mark in result.marks if not (whole and (mark.implied or mark is rest.unit)))
                scale = 0 if whole else position.lane_scale
                return result.but(
                    role="thread",
                    marks=marks,
                    lane_scale=scale,
                    varies=result.varies or bool(whole),
                    choices=(),
                    trail=rest.trail if rest.numbers else (),
                )
        role = "block-multiple" if left.role == right.role == "block-multiple" else ""
        scale = 0 if left.lane_scale and right.lane_scale else left.lane_scale or right.lane_scale
        return result.but(lane_scale=scale, role=role) if scale or role else result

    def _product(self, left: Value, right: Value, number: int | None, result: Value, at: Place) -> Value:
        """`number` is what `right` multiplies by, if known."""
        if (number is None and (left.constant is not None or left.role == "block-size")) or (
            number == right.constant and self.is_width(left) and not self.is_width(right)
        ):
            left, right, number = right, left, left.constant
        changes: dict[str, object] = {"factor": right} if left.block_axis else {}
        if "block-size" in (left.role, right.role):
            changes["role"] = "block-size" if left.role == right.role else "block-multiple"
        elif number is not None and self.is_width(right, number):
            unit = self.mark("times", right, at)
            counts = left.marked("per") if left.choices and right.hardware else ()
            rounds = (mark._replace(kind="rounds") for mark in counts if not mark.hardware)
            changes = {"factor": left, **changes, "unit": unit, "marks": merge_marks(result.marks, (unit, *rounds))}
            if left.block_axis and right.hardware and not left.varies:
                self.trace.tiles_per_block.append((left.block_axis, unit))
        if left.lane_scale and number:
            changes["lane_scale"] = left.lane_scale * number
        return result.but(**changes) if changes else result

    def _shift_left(self, left: Value, right: Value, result: Value, at: Place, guards: Guards) -> Value:
        if right.constant is not None and 0 <= right.constant < 32 and left.constant != 1:
            return self._product(left, right, 1 << right.constant, result, at)
        return self._lane_bits(left, right, at, guards) or result.but(marks=left.marks)

    def _lane_bits(self, bits: Value, shift: Value, at: Place, guards: Guards) -> Value | None:
        """A 32-bit constant that is shifted by a lane number."""
        lane = shift.marked("lane")
        if bits.constant is None or bits.bits != 32 or not lane or shift.lane_scale != 1 or is_bounded(guards):
            return None
        bit = lane[0]._replace(kind="lane-bit", at=at, trail=(lane[0].at,))
        self.trace.widths.append(bit)
        return Value(bits=32, marks=(bit,))

    def _quotient(self, left: Value, right: Value, number: int | None, result: Value, at: Place) -> Value:
        # In `(n + block - 1) / block` the block's own factors cancel.
        kept = result.marks and tuple(mark for mark in result.marks if mark.kind != "times" or mark not in right.marks)
        result = result.but(marks=kept, divisor=right if number == right.constant else right.but(constant=number))
        if left.role == "thread" and number and number > self.wave_size and not number % self.wave_size:
            return result.but(role="uniform")
        if number is None or not self.is_width(right, number) or right.role == "block-size":
            return result
        if left.role == "thread":
            group = self.mark("group", right, at)
            if left.block_axis and right.hardware:
                self.trace.items_per_wave.append((left.block_axis, group, None))
            return Value(bits=left.bits, marks=(group,), pure=not left.block_axis, varies=not right.hardware)
        if self._splits_wave(left, right):
            return Value(bits=left.bits, varies=True)
        launch = self.trace.launch
        is_block = left.role in ("block-size", "block-multiple") or (
            launch and left.constant and launch.threads == left.constant
        )
        return result.but(marks=merge_marks(kept, (self.mark("count" if is_block else "per", right, at),)))

    def _remainder(self, left: Value, right: Value, number: int, result: Value, at: Place) -> Value:
        cleared = (1 - number) % 2**32  # `& ~31` finds the group's first thread
        if number != cleared and not 0 < number < 2**31 and self.is_width(right, cleared):
            if left.role == "thread":
                group, unit = self.mark("group", right, at), self.mark("times", right, at)
                factor = Value(marks=(group,))
                return Value(bits=left.bits, marks=(group, unit), unit=unit, factor=factor, varies=not right.hardware)
            self._splits_wave(left, right)
        if not self.is_width(right, number) or right.role == "block-size":
            return result.but(varies=False) if 0 < number <= NVIDIA_WIDTH else result
        if left.pure and right.hardware and left.marked("lane"):
            self.mark("lane", right, at)
            return left
        if left.role == "thread" or left.lane_scale == 1:
            if left.pure and not left.role and self._splits_wave(left, right):
                return Value(bits=left.bits)
            lane = self.mark("lane", right, at)
            return Value(bits=left.bits, marks=(lane,), pure=True, lane_scale=1, varies=right.hardware)
        return result.but(varies=right.hardware and result.varies)

    def _splits_wave(self, value: Value, width: Value) -> bool:
        splits = not width.hardware and value.pure and any(mark.hardware for mark in value.marked("lane"))
        self.trace.splits_waves |= splits
        return splits

    def _compare(self, operator: str, left: Value, right: Value, result: Value, at: Place, guards: Guards) -> Value:
        if left.numbers and not right.numbers:
            operator, left, right = _MIRRORED[operator], right, left
        if self._tests_width(operator, left, right, at):
            fixed = right if left.hardware else left
            return result.but(role="width-test", trail=(at, *fixed.trail))
        if left.marks and (right.marks or (left.pure and right.constant)):
            self.trace.combinations.append(Combination(operator, left, right, at, guards))
        if left.pure and right.constant == NVIDIA_WIDTH and not right.hardware and operator in ("==", "!=", "<"):
            for population in left.marked("population"):
                self.trace.mask_uses.append(MaskUse(population.at, "miscounted", "", at, guards, right.trail))
        holds = operator in ("==", "<", "<=")
        limit = right.constant + (operator in ("<=", ">")) if right.constant is not None else None
        found: list[Mark] = []
        if operator in ("==", "!="):
            if left.pure and right.constant is not None:
                found = [mark._replace(kind="leader") for mark in left.marked("lane")]
                found += [mark._replace(kind="first") for mark in left.marked("group") if right.constant == 0]
        elif left.role == "thread" and not left.block_axis and limit and self.is_width(right, limit):
            found = [self.mark("first", right, at)]
        elif left.role == "thread" and not left.block_axis and limit and limit < NVIDIA_WIDTH:
            found = [Mark("first", False, at)]
        elif left.role == "thread" and operator == ">=" and self._leaves_one_warp(right):
            found = [Mark("not-first", False, at)]  # negated below: the last warp runs alone, as the first can
        if operator not in ("==", "!=") and left.lane_scale and not right.choices:
            found += [mark._replace(kind="bound") for mark in left.marked("lane")]
        if operator in ("<", ">=") and (left.pure or left.role == "thread"):
            found += self.trace.guessed_count(right)
        if operator not in ("==", "!=") and left.role == "thread" and not left.block_axis:
            found += [mark._replace(kind="bound") for mark in right.marked("count", "per")[:1] if not right.choices]
        marks = result.marks and tuple(mark for mark in result.marks if mark.kind in POSITIONS)
        marks = merge_marks(marks, found if holds else negate(tuple(found)))
        return Value(result.constant, hardware=result.hardware, not_constant=result.not_constant, marks=marks)

    def _leaves_one_warp(self, first: Value) -> bool:
        threads = self.trace.launch.threads if self.trace.launch else None
        return bool(threads and first.constant and not first.hardware and threads - first.constant == NVIDIA_WIDTH)

    def _tests_width(self, operator: str, left: Value, right: Value, at: Place) -> bool:
        """Whether a comparison asks for the wave size, and is answered otherwise than on NVIDIA."""
        width, other = (left, right) if left.hardware else (right, left)
        if not width.hardware or not self.is_width(width) or other.constant is None:
            return False
        is_literal = len(other.trail) == 1 and other.trail[0].code is at.code and at.start <= other.trail[0].start
        if not (other.constant == NVIDIA_WIDTH and not other.hardware) and not (other.constant == 64 and is_literal):
            return False
        operator = operator if width is left else _MIRRORED[operator]
        return calculate(operator, NVIDIA_WIDTH, other.constant) != calculate(operator, self.wave_size, other.constant)

    def _on_mask(self, operator: str, left: Value, right: Value, at: Place, guards: Guards) -> Value:
        mask, other = (left, right) if left.ballot else (right, left)
        assert mask.ballot is not None
        uses = self.trace.mask_uses
        if operator == ">>" and mask is left and mask.bits == 64:
            if right.constant in (None, NVIDIA_WIDTH) and not (right.pure and right.marked("lane")):
                uses.append(MaskUse(mask.ballot, "split", "", at, guards))
                return Value(bits=64, varies=True)
        elif operator in ("==", "!=") and other.constant == FULL_32:
            uses.append(MaskUse(mask.ballot, "compared", "", at, guards, other.trail))
        elif operator == "&" and other.bits == 64 and other.constant is None and not other.ballot and other.varies:
            uses.append(MaskUse(mask.ballot, "split", "", at, guards))
        elif operator == "&" and other.constant is not None and 0 <= other.constant < FULL_32:
            return Value(bits=mask.bits)
        elif operator == "&" and other.constant == FULL_32:
            uses.append(MaskUse(mask.ballot, "narrowed", "a 32-bit constant", at, guards, other.trail))
        for bit in other.marked("lane-bit"):
            uses.append(MaskUse(mask.ballot, "narrowed", "a 32-bit lane bit", bit.at, guards, (at,)))
        if operator in _COMPARISONS or (operator == "<<" and mask is right):
            return UNKNOWN
        return mask.but(bits=max(left.bits, right.bits))

    def unary(self, operator: str, operand: Value) -> Value:
        number = operand.constant
        if operator == "!":
            leaders = (mark._replace(kind="leader") for mark in operand.marked("lane") if operand.pure)
            marks = merge_marks(negate(operand.marks), tuple(leaders))
            is_test = operand.role == "width-test"
            return Value(
                None if number is None else int(not number),
                marks=marks,
                role=operand.role if is_test else "",
                trail=operand.trail if is_test else (),
            )
        if operator == "+" or operand.ballot:
            return operand
        if number is None:
            return Value(bits=operand.bits, marks=operand.marks, varies=operand.varies)
        return operand.but(constant=wrap(~number if operator == "~" else -number, operand.bits, operand.unsigned))


def _are_plain(left: Value, right: Value) -> bool:
    """Numbers that have nothing to do with threads or the hardware, as most are."""
    return not (left.marks or left.role or left.hardware or left.target or left.block_axis or left.lane_scale) and not (
        right.marks or right.role or right.hardware or right.target or right.block_axis or right.lane_scale
    )


def _with_offset(result: Value, left: Value, right: Value) -> Value:
    lane, offset = (right, left) if left.numbers else (left, right)
    return result.but(offset=offset) if offset.numbers and lane.pure and lane.lane_scale == 1 else result


def _starts_group(value: Value) -> bool:
    """Whether it is a group's number times a width."""
    return bool(value.unit and value.factor and value.factor.marked("group"))


def _same_width(position: Value, unit: Mark) -> bool:
    return any(mark.implied and mark.hardware == unit.hardware for mark in position.marks)


def _logical(operator: str, left: Value, right: Value) -> Value:
    decisive = operator == "||"
    for side in (left, right):
        if side.constant is not None and bool(side.constant) == decisive:
            return side.but(constant=int(decisive))
    if left.constant is not None and right.constant is not None:
        return right if right.role == "width-test" and not decisive else Value(int(not decisive))
    return Value(marks=merge_marks(left.marks, right.marks))


def _fold(operator: str, left: Value, right: Value) -> Value:
    """The result as plain arithmetic gives it, with the marks of both sides."""
    is_shift = operator in ("<<", ">>")
    bits = left.bits
    if bits != right.bits and not is_shift:
        bits = 64 if 64 in (bits, right.bits) else min(bits, right.bits)
    marks = merge_marks(left.marks, right.marks) if right.marks else left.marks
    firsts = left.choices if left.constant is None else (left.constant,)
    seconds = right.choices if right.constant is None else (right.constant,)
    if not firsts or not seconds or (len(firsts) > 1 and len(seconds) > 1):
        varies, axis = left.varies or right.varies, left.block_axis or right.block_axis
        return (
            Value(bits=bits, marks=marks, varies=varies, block_axis=axis)
            if bits or marks or varies or axis
            else UNKNOWN
        )
    unsigned = left.unsigned or (right.unsigned and not is_shift)
    numbers = _results(operator, firsts, seconds, bits, unsigned)
    is_constant = left.constant is not None and right.constant is not None and bool(numbers)
    constant, choices = (numbers[0], ()) if is_constant else (None, () if operator in _COMPARISONS else numbers)
    hardware, not_constant = left.hardware or right.hardware, left.not_constant or right.not_constant
    return Value(constant, choices, _decisive(left, right).trail, hardware, not_constant, bits, unsigned, marks)


@lru_cache(maxsize=8192)
def _results(
    operator: str, firsts: tuple[int, ...], seconds: tuple[int, ...], bits: int, unsigned: bool
) -> tuple[int, ...]:
    results = (calculate(operator, first, second) for first in firsts for second in seconds)
    return tuple(wrap(number, bits, unsigned) for number in results if number is not None)


def _decisive(left: Value, right: Value) -> Value:
    """The operand whose source a porter would have to edit."""
    if left.hardware != right.hardware:
        return left if left.hardware else right
    if left.constant in _WIDTH_LIKE or right.constant in (0, 1, 2):
        return left
    return right if right.constant in _WIDTH_LIKE or right.choices or left.constant in (0, 1, 2) else left
