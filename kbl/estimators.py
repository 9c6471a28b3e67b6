"""The learners on tables as scikit-learn classifiers. They take text columns and empty cells as they are."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Number
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from kbl.knowledge import KnowledgeBase
from kbl.learn.datasets.dataset import Array, Attribute, Dataset
from kbl.learn.datasets.gathering import without_identifiers
from kbl.learn.tabular.c45 import c45_list, c45_tree
from kbl.learn.tabular.conditions import TableRule
from kbl.learn.tabular.id3 import id3_tree
from kbl.learn.tabular.lists import deciding
from kbl.learn.tabular.rules import learn_list
from kbl.learn.tabular.writing import Writer
from kbl.logic.errors import KblError, Source
from kbl.logic.learned import Learned
from kbl.logic.statements import ColumnType
from kbl.logic.values import from_python
from kbl.tables.arrays import as_array, number_column
from kbl.tables.frames import frame_columns
from kbl.tables.inference.choosing import typed
from kbl.tables.records import object_column
from kbl.tables.table import Column, Table
from kbl.tables.tidying import tidy

__all__ = ["C45Classifier", "ID3Classifier", "RulesClassifier"]


class _Classifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """After `fit`, `rules_` is the model: a `Learned` to print, or to add to a knowledge base."""

    _method: str

    @abstractmethod
    def _learn(self, data: Dataset) -> list[TableRule]: ...

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        name, y = getattr(y, "name", None), column_or_1d(y, warn=True)
        check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
        self.classes_, labels = np.unique(y, return_inverse=True)
        try:
            attributes = self._attributes(X, {})
            check_consistent_length(attributes[0].codes, y)
            data = without_identifiers(
                Dataset(attributes, self._target(name, labels, attributes)), thresholds=self._method != "id3"
            )
            rules = self._learn(data)
        except KblError as error:
            raise ValueError(str(error)) from None
        self._kinds = {attribute.name: attribute.kind for attribute in data.attributes}
        self._rules, self._shares = rules, _shares(rules, data)
        writer = Writer(data, self._method)
        self.rules_: Learned = (
            writer.disjoint(rules) if rules[-1].conditions else writer.ordered(KnowledgeBase().state, rules)
        )
        return self

    def predict_proba(self, X: Any) -> Array:
        """The smoothed shares of the classes among the training rows of the rule that decides each row."""
        check_is_fitted(self)
        try:
            attributes = {attribute.name: attribute for attribute in self._attributes(X, self._kinds)}
        except KblError as error:
            raise ValueError(str(error)) from None
        shares: Array = self._shares[deciding(self._rules, Dataset(tuple(map(attributes.__getitem__, self._kinds))))]
        return shares

    def predict(self, X: Any) -> Array:
        labels = self.predict_proba(X).argmax(axis=1)
        classes: Array = self.classes_[labels]
        return classes

    def _attributes(self, X: Any, kinds: dict[str, ColumnType]) -> tuple[Attribute, ...]:
        """With no `kinds`, the columns are those to learn from."""
        if hasattr(X, "columns") and all(X.shape):
            validate_data(self, X, reset=not kinds, skip_check_array=True)
            columns = frame_columns(X)[-X.shape[1] :]
        else:
            if isinstance(X, list | tuple):  # NumPy would turn the numbers beside text into text
                X = np.array(X, dtype=object)
            X = validate_data(self, X, reset=not kinds, dtype=None, ensure_all_finite="allow-nan")
            columns = list(map(_column, X.T))
        names = tidy(list(getattr(self, "feature_names_in_", [f"x{i}" for i in range(len(columns))])))
        named = [Column(name, c.values, c.codes, c.form, c.kind) for name, c in zip(names, columns, strict=True)]
        table = typed(Table(Source("X"), named, range(1, len(X) + 1)), kinds)
        return tuple(Attribute.of(column.name, column.values, as_array(column.codes)) for column in table.columns)

    def _target(self, name: object, labels: Array, attributes: Sequence[Attribute]) -> Attribute:
        name = name if isinstance(name, str) and name else "class"
        while any(attribute.name == name for attribute in attributes):
            name += "_"
        values = list(map(from_python, self.classes_.tolist()))
        return Attribute(name, "text" if type(values[0]) is str else "number", values, labels)


def _column(cells: Array) -> Column:
    if cells.dtype.kind in "iuf":
        return number_column("", cells)
    return object_column(
        "", [cell if cell is None or isinstance(cell, Number) else str(cell) for cell in cells.tolist()]
    )


def _shares(rules: Sequence[TableRule], data: Dataset) -> Array:
    """A line for each rule, in which its own class leads, and a last line for a row that no rule fits."""
    counts = np.full((len(rules) + 1, len(data.classes.values)), 0.5)
    np.add.at(counts, (deciding(rules, data), data.classes.codes), 1)
    counts[-1] += np.bincount(data.classes.codes)
    counts[np.arange(len(rules)), [rule.label for rule in rules]] = counts[:-1].max(axis=1) + 1e-3
    shares: Array = counts / counts.sum(axis=1, keepdims=True)
    return shares


class RulesClassifier(_Classifier):
    """`kbl.learn.rules`: a compact list of rules with exceptions."""

    _method = "rules"

    def __init__(self, simplicity: float = 1.0) -> None:
        self.simplicity = simplicity

    def _learn(self, data: Dataset) -> list[TableRule]:
        return learn_list(data, self.simplicity)


class C45Classifier(_Classifier):
    """`kbl.learn.c45`: a pruned tree, simplified to rules."""

    _method = "c45"

    def __init__(self, confidence: float = 0.25, min_rows: int = 2) -> None:
        self.confidence, self.min_rows = confidence, min_rows

    def _learn(self, data: Dataset) -> list[TableRule]:
        return c45_list(c45_tree(data, self.confidence, self.min_rows))


class ID3Classifier(_Classifier):
    """`kbl.learn.id3`, for categories. A row that its rules leave unknown is given the commonest class."""

    _method = "id3"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on measurements, since each number is a category
        return tags

    def _learn(self, data: Dataset) -> list[TableRule]:
        return list(id3_tree(data).leaves())
