from importlib.resources import files

import kbl


def test_one_name_may_stand_for_a_list_of_names():
    kb = kbl.load(str(files("kbl_data") / "kb" / "insurance.csv"))
    alone, listed = (str(kbl.learn.id3(kb, "保险类别", ignore=names)) for names in ("年龄段", ["年龄段"]))
    assert alone == listed
    assert "年龄段" not in alone
