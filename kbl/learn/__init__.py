"""The learners. Each is `method(kb, target, *, options) -> Learned`, and leaves the knowledge base untouched.

The command line and the REPL offer a learner's keyword-only parameters as options, and its docstring as help.
A learner is imported on first use, since most need NumPy or sympy.
"""

from importlib import import_module
from typing import Any

METHODS = {
    "generalize": "examples.generalize",
    "candidates": "examples.candidates",
    "ebg": "deductive.ebg",
    "rote": "deductive.rote",
    "fit": "laws.fit",
    "id3": "tabular.id3",
    "c45": "tabular.c45",
    "rules": "tabular.rules",
    "ilp": "relational.ilp",
    "associations": "discovery.associations",
    "clusters": "discovery.clusters",
    "deviations": "discovery.deviations",
    "perceptron": "neural.perceptron",
    "backprop": "neural.backprop",
    "hebb": "neural.hebb",
    "hopfield": "neural.hopfield",
    "competitive": "neural.competitive",
    "boltzmann": "neural.boltzmann",
}
"""Each method, with the module that has a function of that name."""


def __getattr__(name: str) -> Any:
    if name not in METHODS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{METHODS[name]}"), name)


def __dir__() -> list[str]:
    return sorted(METHODS)
