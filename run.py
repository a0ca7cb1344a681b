"""Run cupcap from a clone, with nothing but Python: `python3 run.py COMMAND ...`, or `python3 run.py test`.

The first call installs the project into .venv, or into the folder that CUPCAP_VENV names. The first call of
`workbench` adds its extra.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = Path(os.environ.get("CUPCAP_VENV", ROOT / ".venv"))
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extra: str) -> None:
    """Install the project with an extra, unless that was done for this pyproject.toml."""
    stamp, project = HOME / f"cupcap-installed-{extra}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing cupcap[{extra}] into {HOME}, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]"], cwd=ROOT):
        sys.exit("The install failed.")
    stamp.write_bytes(project)


def main() -> int:
    set_up("workbench" if sys.argv[1:2] == ["workbench"] else "test")
    if sys.argv[1:2] == ["test"]:
        return subprocess.call([PYTHON, "-m", "pytest", *sys.argv[2:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "cupcap", *sys.argv[1:]])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
