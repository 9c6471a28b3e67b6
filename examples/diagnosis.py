"""Fault diagnosis: monitoring reports come in as live changes, and alarms are raised and cleared by callbacks."""

from pathlib import Path

import kbl

RULES = Path(__file__).parent.parent / "kb" / "diagnosis.kb"


def main() -> None:
    kb = kbl.load(RULES)
    kb.on("root_cause(?device)", lambda event: print("ALARM" if event.appeared else "clear", event["device"]))

    kb.add_facts("silent", ["storage", "build_server"])
    kb.add_facts("silent", ["lab_switch"])  # one cause now explains both
    print(kb.why("root_cause(storage)"))

    talk = kb.consult("repair(?device, ?action)")
    for reply in ("yes", 85):
        print(talk.question, reply)
        talk.answer(reply)
    for repair in talk.result:
        print(f"{repair['device']}: {repair['action']}")

    kb.tell("responds(storage)")  # which cannot be, behind a silent switch
    for problem in kb.check():
        print(problem)
    kb.retract("silent(_)")


if __name__ == "__main__":
    main()
