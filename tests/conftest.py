import importlib
import importlib.util
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Peers:
    """Other systems that tests compare with. A missing one skips the test, except in CI."""

    def __call__(self, program):
        return shutil.which(program) or self.missing(program)

    def module(self, name):
        return importlib.import_module(name) if importlib.util.find_spec(name) else self.missing(name)

    def missing(self, name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


@pytest.fixture(scope="session")
def peer():
    return Peers()


@pytest.fixture(params=["rows", "columns"])
def executor(request, monkeypatch):
    """Runs a test once on each executor, whatever the size of its work."""
    monkeypatch.setattr("kbl.engine.fixpoint.BULK", float("inf") if request.param == "rows" else 0.0)
    return request.param
