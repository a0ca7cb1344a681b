"""Reading a `repr` back."""

import re
from fractions import Fraction

import cupcap


def read_back(value, **names):
    """Evaluate a value's `repr` with `Fraction` and cupcap's public names, which are loaded lazily."""
    text = repr(value)
    public = {name: getattr(cupcap, name) for name in set(re.findall(r"\w+", text)).intersection(cupcap.__all__)}
    return eval(text, {"Fraction": Fraction} | names | public)
