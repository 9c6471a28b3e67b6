"""When start.py installs. `.ci/run` runs it for real."""

import pytest

import start


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """What a run of start.py asks pip for, in an empty checkout."""
    calls = []
    (tmp_path / "kb").mkdir()
    monkeypatch.setattr(start, "ROOT", tmp_path)
    monkeypatch.setattr(start, "HOME", tmp_path / ".venv")
    monkeypatch.setattr(start.venv, "create", lambda home, **_: home.mkdir())
    monkeypatch.setattr(start, "python", lambda *arguments: calls.append(arguments))

    def run(*arguments):
        calls.clear()
        start.main(arguments)
        return [call[-1] for call in calls if "pip" in call]

    return run


def test_it_installs_again_only_when_it_needs_more_or_the_data_has_changed(installs, tmp_path):
    assert [installs(), installs(), installs("test"), installs("test"), installs()] == [["."], [], [".[test]"], [], []]
    for text in ("p(a).", "p(b)."):
        (tmp_path / "kb" / "new.kb").write_text(text)
        assert installs("test") == [".[test]"]
