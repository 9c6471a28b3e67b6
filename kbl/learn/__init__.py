"""The learners. Each is `method(kb, target, *, options) -> Learned`, and leaves the knowledge base untouched.

The command line and the REPL offer a learner's keyword-only parameters as options, and its docstring as help.
A learner is imported on first use, since most need NumPy or sympy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kbl.learn.deductive.ebg import ebg as ebg
    from kbl.learn.deductive.rote import rote as rote
    from kbl.learn.discovery.associations import associations as associations
    from kbl.learn.discovery.clusters import clusters as clusters
    from kbl.learn.discovery.deviations import deviations as deviations
    from kbl.learn.examples.candidates import candidates as candidates
    from kbl.learn.examples.generalize import generalize as generalize
    from kbl.learn.laws.fit import fit as fit
    from kbl.learn.neural.backprop import backprop as backprop
    from kbl.learn.neural.boltzmann import boltzmann as boltzmann
    from kbl.learn.neural.competitive import competitive as competitive
    from kbl.learn.neural.hebb import hebb as hebb
    from kbl.learn.neural.hopfield import hopfield as hopfield
    from kbl.learn.neural.perceptron import perceptron as perceptron
    from kbl.learn.relational.ilp import ilp as ilp
    from kbl.learn.tabular.c45 import c45 as c45
    from kbl.learn.tabular.id3 import id3 as id3
    from kbl.learn.tabular.rules import rules as rules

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
