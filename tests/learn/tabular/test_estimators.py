import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import kbl
from kbl.estimators import C45Classifier, ID3Classifier, RulesClassifier

ESTIMATORS = pytest.mark.parametrize("estimator", [ID3Classifier, C45Classifier, RulesClassifier])
TABLE = pd.DataFrame({"job": ["cook", "nurse", None, "cook"] * 10, "age": [20, 40, 60, None] * 10})
LABELS = pd.Series(["no", "yes", "yes", "no"] * 10, name="approved")


@ESTIMATORS
def test_scikit_learns_checks(estimator):
    assert {result["status"] for result in check_estimator(estimator(), on_skip=None)} <= {"passed", "skipped"}


@ESTIMATORS
@pytest.mark.parametrize("form", [lambda table: table, pd.DataFrame.to_numpy, lambda table: table.to_numpy().tolist()])
def test_text_and_empty_cells_are_taken_as_they_are(estimator, form):
    assert estimator().fit(form(TABLE), LABELS).score(form(TABLE), LABELS) == 1


def test_the_fitted_rules_run_in_a_knowledge_base():
    kb = kbl.KnowledgeBase()
    kb.add(RulesClassifier().fit(TABLE, LABELS).rules_)
    kb.tell("job(ann, cook). age(ann, 20).")
    assert list(kb.query("approved(ann, ?c)")) == [{"c": "no"}]


def test_text_in_a_number_column_is_refused():
    with pytest.raises(ValueError, match="column age"):
        RulesClassifier().fit(TABLE, LABELS).predict(pd.DataFrame({"job": ["cook"], "age": ["old"]}))


@pytest.mark.parametrize("estimator", [C45Classifier, RulesClassifier])
def test_accuracy_on_a_real_table(estimator):
    assert cross_val_score(estimator(), *load_wine(return_X_y=True)).mean() > 0.87
