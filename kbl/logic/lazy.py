"""Lets a package import its parts on first use, so that a process pays only for the features that it uses."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(package: str, *modules: str, **homes: str) -> Callable[[str], Any]:
    """The package's `__getattr__`. `homes` maps each other name to the module that defines it."""

    def find(name: str) -> Any:
        if name in modules:
            return import_module(f"{package}.{name}")
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        found = vars(sys.modules[package])[name] = getattr(import_module(f"{package}.{homes[name]}"), name)
        return found

    return find
