from pathlib import Path

import pytest

import kbl

ROOT = Path(__file__).parents[2]


@pytest.fixture
def sample(monkeypatch):
    """Loads a file of kb/ by its bare name, which is then what explanations cite."""
    monkeypatch.chdir(ROOT / "kb")
    return kbl.load


@pytest.fixture
def loan(sample):
    return sample("loan.kb")


@pytest.fixture
def told():
    def make(text):
        kb = kbl.KnowledgeBase()
        kb.tell(text)
        return kb

    return make


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def make(name, text):
        Path(name).write_text(text, encoding="utf-8")
        return Path(name)

    return make
