"""Animal identification: a consultation at the terminal, in a dozen lines."""

from pathlib import Path

import kbl

RULES = Path(__file__).parent.parent / "kb" / "animals.kb"


def main() -> None:
    talk = kbl.load(RULES).consult("animal(?kind)")
    while question := talk.question:
        try:
            if reason := talk.answer(input(f"{question} ({question.hint}) ")):
                print(reason)
        except kbl.InputError as error:
            print(error)
        except EOFError:
            break
    kinds = [answer["kind"] for answer in talk.result]
    print(f"It is: {', '.join(kinds)}" if kinds else "I cannot tell which animal it is.")
    print(talk.explain())


if __name__ == "__main__":
    main()
