"""Loan approval: a verdict with its reason for each applicant, a what-if, and a new application in a case."""

from pathlib import Path

import kbl

RULES = Path(__file__).parent.parent / "kb" / "loan.kb"


def main() -> None:
    kb = kbl.load(RULES)
    for applicant in kb.query("申请人(?name)"):
        reason = kb.why("批准(?x)", x=applicant["name"])
        print(f"{applicant['name']}: {reason.truth}\n{reason}\n")

    print("If 王五 earned 9000:", kb.what_if("收入(王五, 9000)"), sep="\n")

    # The overdue record is not given, so it is unknown and not clean.
    application = kb.case({"收入": [("吴十", 15000)], "负债率": [("吴十", 0.1)], "职业": [("吴十", "教师")]})
    (undecided,) = application.query("批准(吴十)").unknown
    print("\n吴十 still needs:", *undecided.missing)


if __name__ == "__main__":
    main()
