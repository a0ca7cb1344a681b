"""Count the short sentences whose triples the built-in parser gets exactly right."""

import argparse
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from cupcap import Diagram, parses, triples
from cupcap.io.files import read_lines

READINGS = 20
"""Where a row's third cell is "some reading", any of this many may have its triples."""

STYLES: dict[str, Callable[[str], str]] = {
    "as listed": str,
    "lower case, no stop": lambda text: text.lower().rstrip(".?!"),
    "capital and stop": lambda text: text[0].upper() + text[1:] + ("" if text[-1] in ".?!" else "."),
}


def spelt(diagram: Diagram) -> set[str]:
    """Write each triple as subject|verb|object in lower case, with a dash for a missing role."""
    return {"|".join(word or "-" for word in triple).lower() for triple in triples(diagram)}


def mistakes(path: Path, style: Callable[[str], str] = str) -> tuple[list[str], int]:
    """Return the sentences of a table that are misread, and how many it has in all."""
    rows = [[*line.split("\t"), "", ""] for _, line in islice(read_lines(path), 1, None)]
    wrong = []
    for text, listed, kind, *_ in rows:
        readings = islice(parses(style(text)), READINGS if kind == "some reading" else 1)
        if {*filter(None, listed.split(";"))} not in map(spelt, readings):
            wrong.append(style(text))
    return wrong, len(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+", help="sentences and their triples, with tabs and a header")
    for table in parser.parse_args().tables:
        for name, change in STYLES.items():
            misread, count = mistakes(table, change)
            print(f"{table.name}, {name}: {count - len(misread)} of {count}", *misread, sep="\n  ")
