"""Installs kbl into .venv beside this file, then runs it. It needs only Python 3.11 or later.

python3 start.py              a tour that infers, explains and learns
python3 start.py test [ARG…]  the tests; the arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def fingerprint():
    """The install holds a copy of grammar/ and kb/, so it is renewed when they change, or the dependencies do."""
    digest = hashlib.sha256()
    for path in sorted([ROOT / "pyproject.toml", *ROOT.glob("grammar/**/*"), *ROOT.glob("kb/**/*")]):
        digest.update(os.fsencode(path) + (path.read_bytes() if path.is_file() else b""))
    return digest.hexdigest()


def python(*arguments):
    if status := subprocess.call([str(PYTHON), *arguments], cwd=ROOT):
        sys.exit(status)


def install(extras):
    stamp = HOME / "installed.txt"
    wanted = fingerprint() + extras
    if stamp.exists() and stamp.read_text().startswith(wanted):
        return
    print(f"Installing kbl{extras} into {HOME.name} ...", file=sys.stderr)
    if not stamp.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    python("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".{extras}")
    python("-m", "compileall", "-q", "kbl")  # as pip does for any other install
    stamp.write_text(wanted)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("kbl needs Python 3.11 or later.")
    if not arguments:
        install("")
        python("-m", "kbl", "tour")
    elif arguments[0] == "test":
        install("[test]")
        python("-m", "pytest", *arguments[1:])
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
