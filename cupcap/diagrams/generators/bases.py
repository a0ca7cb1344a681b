"""Changes of basis, through which coloured spiders are evaluated."""

from typing import Any

from cupcap.diagrams.generators.boxes import Box
from cupcap.diagrams.types import Ty
from cupcap.errors import TensorError


class Basis(Box):
    """The matrix whose rows are the basis of a colour. Its tensor is given under a name such as "red basis"."""

    kind = "basis"

    def check(self, array: Any) -> None:
        product = array @ array.conj().T
        # With a unit diagonal, squares that add up to the size leave nothing off it.
        error = abs(product.diagonal() - 1).max() + abs((abs(product) ** 2).sum() - len(array))
        if error > 1e-4 * len(array):
            raise TensorError(f'The rows of "{self.name}" must be orthonormal, or its spiders would not fuse.')


class Fourier(Basis):
    """The basis of the colour "X", whose kth row has the entries e^(2πijk/d) / √d. At size 2 it is Hadamard's gate."""

    kind = "fourier"

    def tensor(self, shape: tuple[int, ...], *inside: Any) -> Any:
        import numpy as np

        rows = np.fft.ifft(np.eye(shape[0]), norm="ortho")
        return rows.real if shape[0] <= 2 else rows


def basis_of(colour: str, wire: Ty) -> Box:
    """Return the change from the standard basis to a colour's."""
    return (Fourier if colour == "X" else Basis)(f"{colour} basis", wire, wire)
