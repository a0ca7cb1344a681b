"""A model of another language does not have its texts parsed as English."""

import pytest

from cupcap import CupcapError, Model, build


def model_of(folder, *sentences):
    rows = ["1\t{0}\t{0}\tNOUN\t_\t_\t2\tnsubj", "2\t{1}\t{1}\tVERB\t_\t_\t0\troot", "3\t{2}\t{2}\tNOUN\t_\t_\t2\tobj"]
    tree = "".join(f"{row}\t_\t_\n" for row in rows) + "\n"
    (folder / "trees.conllu").write_text("".join(tree.format(*text.split()) for text in sentences) * 10, "utf-8")
    build(folder / "trees.conllu", folder / "model")
    return Model.load(folder / "model")


def test_a_french_model_takes_trees_but_no_plain_text(run, tmp_path):
    model = model_of(tmp_path, "chat manger souris", "chien mordre facteur", "oiseau attraper mouche")
    with pytest.raises(CupcapError, match="not English"):
        model.embed("cats eat mice")
    for command in "eval", "explain":
        status, _, err = run(command, "cats eat mice", "--model", "model")
        assert status == 1 and "CoNLL-U" in err
    assert run("eval", "-i", "trees.conllu", "--model", "model").status == 0
    assert model.embed("chat", lexicon={"chat": "n"}).any()


def test_a_model_of_english_trees_takes_text(tmp_path):
    assert model_of(tmp_path, "cat eat mouse", "dog bite man", "bird catch fly").embed("cats eat mice").any()
