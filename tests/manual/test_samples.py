from importlib.resources import files
from pathlib import Path

import pytest

from kbl.shell.dispatch import execute

ROOT = Path(__file__).parents[2]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("sample", sorted(ROOT.glob("kb/**/*.kb")), ids=lambda path: path.name)
def test_sample_runs(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert execute(["run", str(sample)]) == 0


@pytest.mark.parametrize("folder", ["grammar", "kb"])
def test_installed_data_is_current(folder):
    """An editable install holds a copy of these folders."""
    assert contents(Path(str(files("kbl_data") / folder))) == contents(ROOT / folder), "run `pip install -e .` again"
