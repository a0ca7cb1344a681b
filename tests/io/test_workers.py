import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import cupcap
from cupcap.io.processes import run_untrimmed
from cupcap.io.workers import hire


def test_results_and_errors_come_in_order_and_no_process_is_left():
    before = set(psutil.Process().children())
    with hire(2) as workers:
        assert list(workers.map(abs, range(-20, 0))) == list(range(20, 0, -1))
        assert list(workers.map(print, ["printing is no answer"])) == [None]
        results = workers.map(int, ["1", "two", "3"])
        assert next(results) == 1
        with pytest.raises(ValueError, match="two"):
            next(results)
    assert set(psutil.Process().children()) <= before


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from cupcap.io.workers import hire\nwith hire(2) as w:\n    print(*w.map(abs, [-1, -2, -3]))")
    environment = os.environ | {"PYTHONPATH": str(Path(cupcap.__file__).parents[1])}
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment, check=True)
    assert (done.stdout, done.stderr) == ("1 2 3\n", "")


def test_a_task_escapes_the_allocator_setting_of_a_dask_worker(monkeypatch):
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")
    assert run_untrimmed(os.getenv, "MALLOC_TRIM_THRESHOLD_") is None
    assert os.environ["MALLOC_TRIM_THRESHOLD_"] == "65536"
