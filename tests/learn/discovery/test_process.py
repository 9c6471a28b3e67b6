from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import kbl
from kbl.learn.discovery import discover
from kbl.learn.tabular.scoring import score

CUSTOMERS = Path(__file__).parents[3] / "kb" / "discovery" / "customers.csv"


def holding(frame):
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame(frame))
    return kb


@pytest.fixture(scope="module")
def found(peer):
    peer.module("sklearn")
    return discover(kbl.load(CUSTOMERS), "renewed")


def test_the_saved_rules_are_as_right_on_the_held_out_rows_as_the_report_says(found, tmp_path):
    kb = kbl.load(found.save(tmp_path / "report.html"))
    kb.add_table("later", pl.read_csv(CUSTOMERS).filter(~found.prepared.training))
    assert found.prepared.held_out == 72
    assert score(kb, "renewed").accuracy == found.model.accuracy() > found.model.baseline()
    assert f"{found.model.accuracy():.1%}" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [learned.method for learned in found.findings] == ["rules", "clusters", "associations", "deviations"]
    assert all(kb.query(goal) for goal in ("cluster(?x, _)", "likely(?x, _, _, _)", "deviates(?x, _, _)"))


def test_an_earlier_run_is_replaced_but_never_what_somebody_wrote(found, tmp_path):
    found.save(tmp_path / "report.html")
    knowledge = found.save(tmp_path / "report.html")
    knowledge.write_text(edited := f"{found}mine(1).\n", encoding="utf-8")
    with pytest.raises(kbl.KblError, match="would-overwrite"):
        found.save(tmp_path / "report.html")
    with pytest.raises(kbl.KblError, match=r"should end in \.html"):
        found.save(knowledge)
    assert knowledge.read_text(encoding="utf-8") == edited


def test_patterns_in_noise_are_not_confirmed():
    found = discover(holding(np.random.default_rng(0).choice(list("ab"), (400, 10))), confidence=0.7)
    refuted = {label for label, one in found.associations.items() if one.verdict == "not confirmed"}
    assert len(refuted) >= 15
    assert refuted.isdisjoint(rule.label for rule in found.tendencies)
    assert sum(one.verdict == "confirmed" for one in found.associations.values()) <= 2


def test_cleaning_is_reported_and_copies_stay_on_one_side():
    frame = pl.read_csv(CUSTOMERS).with_columns(
        country=pl.lit("PT"),
        fax=pl.when(pl.int_range(240) < 5).then(pl.int_range(240)),
        age=pl.when(pl.int_range(240) == 3).then(999).otherwise("age"),
        plan=pl.when(pl.int_range(240) == 3).then(pl.lit("Basic")).otherwise("plan"),
    )
    prepared = discover(holding(pl.concat([frame, frame[:20]]))).prepared
    said = " ".join([*prepared.data.notes, *prepared.remarks])
    for remark in ("customer is left", "country is left", "fax is left", "999 in t_", "'Basic' and 'basic'", "one: 20"):
        assert remark in said
    assert (prepared.training[:20] == prepared.training[240:]).all()


def test_a_target_of_measurements_is_predicted_as_its_band():
    kb = kbl.load(CUSTOMERS)
    found = discover(kb, "minutes")
    kb.tell(str(found))
    assert found.model.accuracy() > 0.5
    assert len(kb.query("minutes_band(?x, above(_))")) > 20


def test_a_small_table_is_mined_whole_and_called_untested():
    found = discover(kbl.load(CUSTOMERS.parents[1] / "insurance.csv"), "保险类别")
    assert "the findings are not tested" in found.summary[0]
    assert "held-out rows</" not in found.html().partition("<section")[0]


def test_baskets_are_recognised():
    pairs = [(order, thing) for order in range(60) for thing in (["tea", "lemon"], ["bread", "jam"])[order % 2]]
    found = discover(holding(pl.DataFrame(pairs, orient="row", schema=["order", "thing"])))
    assert {one.verdict for one in found.associations.values()} == {"confirmed"}
    assert "Each order is taken as a basket" in found.html()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text_and_the_page_loads_nothing():
    marked = '"></pre></svg><script>alert(1)</script><img src=x>\n@include "gone.kb"'
    frame = pl.read_csv(CUSTOMERS).with_columns(pl.col(pl.String) + marked).rename(lambda name: name + marked)
    kb = kbl.KnowledgeBase()
    kb.add_table(marked, frame, key=f"customer{marked}")
    found = discover(kb, f"renewed{marked}")
    page = Page(found.html(f"{marked}.kb"))
    assert page.tags.isdisjoint({"script", "img", "link", "iframe"})
    assert all(name != "src" and (name != "href" or value.startswith("#")) for name, value in page.attributes)
    assert "<script>alert(1)</script>" in page.text
    kb.tell(str(found))
    assert score(kb, f"renewed{marked}").accuracy > 0.8
