"""Refusing a contraction that is too large, before it allocates."""

from collections.abc import Sequence
from math import log10, prod

from cupcap.backends.contraction.arrays import Numbers
from cupcap.backends.contraction.programs import Loop, Program
from cupcap.errors import LimitError
from cupcap.io.memory import free_memory

MAX_FLOPS = 10**13
MAX_AXES = 64
MAX_SLICES = 10**7
MAX_EXACT_FLOPS = 10**9
MAX_EXACT_FACTORS = 10**6

# Asking the system for its free memory takes longer than a contraction this small.
_SURELY_FITS = 1 << 26


def amount(count: int) -> str:
    """Write a count of any size briefly."""
    if count < 10**9:
        return f"{count:,}"
    exponent = int(log10(count))
    return f"{count / 10**exponent:.2f}e{exponent}"


def memory_text(size: int) -> str:
    """Write a number of bytes in its natural unit."""
    units = ("bytes", "kB", "MB", "GB", "TB", "PB", "EB")
    power = int(log10(max(size, 1))) // 3
    return f"{size / 1000**power:.4g} {units[power]}" if power < len(units) else f"{amount(size)} bytes"


def check_result(shape: tuple[int, ...]) -> None:
    """Refuse a result that no array can hold."""
    if len(shape) > MAX_AXES:
        raise LimitError(
            f"The result would have {len(shape):,} axes and need about 1e{int(sum(map(log10, shape))) + 1} bytes of "
            f"memory, but an array has {MAX_AXES} axes at most. Evaluate its components one by one."
        )


def bytes_for(program: Program, numbers: Numbers, rows: int = 1) -> int:
    """The most memory that a program holds beside its inputs, with `rows` results."""
    return (program.peak + (rows - 1) * prod(program.shape)) * numbers.itemsize + numbers.workspace(program.flops)


def check_cost(
    program: Program, numbers: Numbers, rows: int, memory: int | None = None, max_flops: int = MAX_FLOPS
) -> None:
    """Refuse a program that is past the limit on flops, or that cannot fit in memory with `rows` results."""
    needed = bytes_for(program, numbers, rows)
    if memory is None and needed <= _SURELY_FITS and program.flops <= max_flops:
        return
    free = min(free_memory(), memory or needed)
    slices = sum(prod(step.ranges) for step in program.steps if isinstance(step, Loop))
    if program.flops > max_flops:
        reason = f"the limit is {amount(max_flops)} flops. Use smaller sizes, or raise max_flops in compile"
    elif slices > MAX_SLICES:
        reason = f"in {amount(slices)} slices, where the limit is {amount(MAX_SLICES)}. Allow it more memory"
    elif needed > free:
        advice = "" if memory else ", or set memory in compile to split the work"
        reason = f"only {memory_text(free)} is available. Use smaller sizes or batches{advice}"
    else:
        return
    raise LimitError(
        f"This contraction needs {memory_text(needed)} of memory and {amount(program.flops)} flops, but {reason}."
    )


def entries_fit(count: int, itemsize: int, memory: int | None) -> bool:
    """Whether memory has room for so many entries."""
    needed = count * itemsize
    return (not memory and needed <= _SURELY_FITS) or needed <= min(free_memory(), memory or needed)


def check_entries(count: int, itemsize: int, memory: int | None, part: str = "A step") -> None:
    """Refuse a part of a contraction of sparse arrays, if its entries cannot fit in memory."""
    if not entries_fit(count, itemsize, memory):
        raise LimitError(
            f"{part} of this sparse contraction needs {memory_text(count * itemsize)} of memory for {amount(count)} "
            f"entries, but only {memory_text(min(free_memory(), memory or count * itemsize))} is available."
        )


def check_exact(programs: Sequence[Program], uses: Sequence[int]) -> None:
    """Refuse to run programs, each so many times, in exact arithmetic that would take too long."""
    flops = sum(program.flops * count for program, count in zip(programs, uses, strict=True))
    for needed, limit, unit in (
        (flops, MAX_EXACT_FLOPS, "flops"),
        (max(program.factors() for program in programs), MAX_EXACT_FACTORS, "factors in one product"),
    ):
        if needed > limit:
            raise LimitError(
                f"These entries are Python's objects, or integers that may pass 64 bits, and exact arithmetic stops at "
                f"{limit:,} {unit}, where this needs {amount(needed)}. Give the tensors as floats."
            )
