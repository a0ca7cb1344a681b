"""Score the built-in parser's tags, lemmas and arcs on the raw text of a treebank's sentences."""

import argparse
from collections import Counter
from pathlib import Path

from cupcap.grammar.english import analyse
from cupcap.io.files import read_lines
from parser_training import token_rows

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, help="CoNLL-U with a `# text` line for each sentence")
    path = parser.parse_args().treebank
    texts = [line.removeprefix("# text = ") for _, line in read_lines(path) if line.startswith("# text = ")]
    right: Counter[str] = Counter()
    alike = tokens = 0
    for gold, (tree, *_) in zip(token_rows.read(path), analyse(texts, split=False), strict=True):
        if [form.strip("-") for form in tree.forms] != [token.form.strip("-") for token in gold]:
            continue
        alike, tokens = alike + 1, tokens + len(gold)
        for index, token in enumerate(gold):
            attached = tree.heads[index] == (-1 if token.head == index else token.head)
            right["tags"] += tree.tags[index] == token.tag.partition(":")[0]
            right["lemmas"] += tree.lemmas[index].lower() == token.lemma.lower()
            right["UAS"] += attached
            right["LAS"] += attached and tree.relations[index] == token.relation
    print(
        f"tokenised alike {alike / len(texts):.3f}", *(f"{name} {count / tokens:.3f}" for name, count in right.items())
    )
