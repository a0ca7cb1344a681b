"""Settings for every test, the docs' examples included."""

from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Scripts, which hold no examples.
collect_ignore = ["docs/fences.py", "docs/gallery/draw.py", "docs/gallery/handout.py"]
if not find_spec("torch"):
    collect_ignore += [
        "cupcap/semantics/learning/circuit_fitting.py",
        "cupcap/semantics/learning/circuit_module.py",
        "cupcap/semantics/learning/trainable.py",
        "cupcap/semantics/learning/word_tables.py",
        "docs/circuits.md",
        "docs/training.md",
    ]
if not (find_spec("discopy") and find_spec("lambeq")):
    collect_ignore += ["docs/peers.md"]
if not find_spec("sympy"):
    collect_ignore += ["cupcap/backends/contraction/semirings/symbolic.py", "cupcap/rewrite/rules/variables.py"]
if not find_spec("sklearn"):
    collect_ignore += ["cupcap/semantics/learning/estimators.py", "docs/estimators.md"]
if not all(map(find_spec, ["anywidget", "starlette", "uvicorn"])):
    collect_ignore += [f"cupcap/workbench/{name}.py" for name in ("jupyter", "notebook_view", "server")]
    collect_ignore += ["docs/workbench.md"]


@pytest.fixture(autouse=True)
def _examples_write_to_a_scratch_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
