"""Telling a result of zeros that is right from one whose numbers were too small for their type.

No array library need report an underflow, and some never do. But a sum of products of sizes cannot cancel. So if that
is all zero too, though some product has no zero factor, the products have vanished.
"""

import sys
from collections.abc import Callable, Sequence

import numpy as np

from cupcap.backends.contraction.arrays import Array, is_sparse, is_traced, library_of, with_entries
from cupcap.backends.contraction.semirings.semiring import BOOLEAN, NUMBERS, Semiring
from cupcap.backends.contraction.tensors import RangeError

Rerun = Callable[[Semiring, list[Array]], Array]
"""Repeats a contraction in a semiring on other arrays. It gives a stack of results, or a list."""


def require_no_underflow(results: Array, arrays: Sequence[Array], rerun: Rerun) -> None:
    """Refuse a stack or a list of results if one is all zero only because its products were too small."""
    if not (blank := _blank(results)):
        return
    with np.errstate(all="ignore"):
        blank &= _blank(rerun(NUMBERS, [_entrywise(abs, array) for array in arrays]))
        supports = rerun(BOOLEAN, [_entrywise(_support, array) for array in arrays]) if blank else ()
    for at in blank:
        if _has_entry(supports[at]):
            raise RangeError(
                f"The value underflows {results[at].dtype}. Scale the tensors up, or give them a wider type."
            )


def _blank(results: Array) -> set[int]:
    """Say which results are floats, and all zero. Those whose entries cannot be read yet are left out."""
    if isinstance(results, list):
        return {at for at, result in enumerate(results) if _is_readable(result) and not _has_entry(result)}
    if not (_is_readable(results) and len(results)):
        return set()
    filled = (results != 0).reshape(len(results), -1).any(1).tolist()
    return set() if all(filled) else {at for at, has_entry in enumerate(filled) if not has_entry}


def _is_readable(result: Array) -> bool:
    """Whether an array holds floats, and is not being compiled, mapped over or recorded for a device."""
    if type(result) is np.ndarray or is_sparse(result):
        return result.dtype.kind in "fc"
    if not any(kind in str(result.dtype) for kind in ("float", "complex")):
        return False
    if library_of(result) != "PyTorch":
        return not is_traced(result)
    torch = sys.modules["torch"]
    if torch.compiler.is_compiling() or torch.jit.is_tracing() or type(result) is not torch.Tensor or result.is_meta:
        return False
    is_recorded = result.is_cuda and torch.cuda.is_current_stream_capturing()
    return not is_recorded and not torch._C._functorch.is_functorch_wrapped_tensor(result)


def _has_entry(result: Array) -> bool:
    if is_sparse(result):
        result = result.data
    return bool(np.count_nonzero(result) if isinstance(result, np.ndarray) else result.any())


def _entrywise(change: Callable[[Array], Array], array: Array) -> Array:
    return with_entries(array, change(array.data)) if is_sparse(array) else change(array)


def _support(array: Array) -> Array:
    return array != 0
