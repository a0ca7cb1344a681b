"""Nothing is lost when several commands write one model folder."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from cupcap import Model, build
from cupcap.semantics.models.folder import Folder, write_folder


def test_writers_and_readers_always_find_one_whole_model(tmp_path):
    def write_and_read(number):
        write_folder(tmp_path, {"number": number % 5}, {"x": np.full(1000, number % 5, np.float32)})
        folder = Folder(tmp_path)
        return folder["x"][0] == folder.description["number"]

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(write_and_read, range(200)))
    assert write_and_read(0) and len([*tmp_path.iterdir()]) == 2


def test_a_build_that_ends_leaves_anothers_work_alone(tmp_path):
    (tmp_path / "owls.txt").write_text("Old owls hunt mice at night. Young foxes chase rabbits by day. " * 5)
    (tmp_path / "cats.txt").write_text("Big cats eat fish at noon. Small dogs bury bones by night. " * 5)
    model, overtaken = tmp_path / "model", []

    def overtake(step):
        if step.stage == "Choosing the words" and not overtaken:
            overtaken.append(build(tmp_path / "cats.txt", model))

    build(tmp_path / "owls.txt", model, progress=overtake)
    assert "cat" in overtaken[0].lemmas and "owl" in Model.load(model).meanings.lemmas
    assert len([*model.iterdir()]) == 2 and len([*tmp_path.iterdir()]) == 3
