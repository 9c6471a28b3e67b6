import sys
from pathlib import Path

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

NOTEBOOK = Path(__file__).parents[2] / "examples" / "notebook.ipynb"


@pytest.fixture
def ipython(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    yield InteractiveShell.instance()
    InteractiveShell.clear_instance()


def test_the_example_prints_what_it_shows(ipython, monkeypatch):
    monkeypatch.chdir(NOTEBOOK.parent)
    notebook, pictures = nbformat.read(NOTEBOOK, 4), []
    nbformat.validate(notebook)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        with capture_output() as captured:
            ipython.run_cell(cell.source).raise_error()
        assert captured.stdout == "".join(output.get("text", "") for output in cell.outputs)
        pictures += [output.data["image/svg+xml"] for output in captured.outputs]
    assert len(pictures) == 2
    assert all("<svg" in picture for picture in pictures)


def test_cells_share_a_variable_and_an_error_stops_the_notebook(ipython):
    ipython.run_cell("%load_ext kbl\nkb = 3")
    assert ipython.run_cell("%%kbl rules\np(a).").success
    assert not ipython.run_cell("%%kbl rules\np(b). p(c) ∧ ∧").success
    assert not ipython.run_cell("%%kbl\np(a).").success
    assert (list(ipython.user_ns["rules"].query("p(?x)")), ipython.user_ns["kb"]) == ([{"x": "a"}], 3)


def test_a_line_of_kbl_is_not_read_as_python(ipython):
    ipython.run_cell("%load_ext kbl\nJack = 3")
    with capture_output() as captured:
        ipython.run_cell("%kbl :query ?x ∈ {Jack}")
    assert captured.stdout == "?x\nJack\n"
