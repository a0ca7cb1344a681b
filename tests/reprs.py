"""Reading a `repr` back."""

import re

import cupcap


def read_back(value, **names):
    """Evaluate a value's `repr` with cupcap's public names, which are loaded only as they are asked for."""
    text = repr(value)
    return eval(text, names | {name: getattr(cupcap, name) for name in {*re.findall(r"\w+", text)} & {*cupcap.__all__}})
