"""A consultation as a web service on this computer only: python examples/web_consultation.py [PORT]

The server keeps no sessions. Each page carries the saved consultation, so any thread can take the next reply.
"""

import sys
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import kbl

RULES = Path(__file__).parent.parent / "kb" / "animals.kb"
GOAL = "animal(?kind)"
MAX_BODY = 10_000


def page(talk: kbl.Consultation, remark: object = "") -> str:
    if talk.question:
        content = f"""<form method=post>
<input type=hidden name=replies value="{escape(talk.to_text().partition(chr(10))[2])}">
<label>{escape(talk.question.prompt)} <input name=reply placeholder="{escape(talk.question.hint)}" autofocus></label>
<button>Answer</button></form>"""
    else:
        kinds = ", ".join(answer["kind"] for answer in talk.result) or "I cannot tell"
        content = f"<h2>{escape(kinds)}</h2><pre>{escape(str(talk.explain()))}</pre><a href=/>Again</a>"
    return f"<!doctype html><title>Which animal?</title><h1>Which animal?</h1>{content}<pre>{escape(str(remark))}</pre>"


class Handler(BaseHTTPRequestHandler):
    kb = kbl.load(RULES, limits=kbl.Limits(seconds=2))
    timeout = 10

    def do_GET(self) -> None:
        self.send(HTTPStatus.OK, page(self.kb.consult(GOAL)))

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or len(length) > 9 or int(length) > MAX_BODY:
            self.send_error(HTTPStatus.BAD_REQUEST, f"send a form of at most {MAX_BODY} bytes")
            return
        form = dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace")))
        talk = self.kb.consult(GOAL)
        try:
            # The goal is the server's; the visitor's text can state only replies to the rules' questions.
            talk = self.kb.resume(f"{GOAL}?\n{form.get('replies', '')}")
            self.send(HTTPStatus.OK, page(talk, talk.answer(form.get("reply", "")) or ""))
        except kbl.KblError as error:
            self.send(HTTPStatus.BAD_REQUEST, page(talk, error))

    def send(self, status: HTTPStatus, html: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(html.encode())


def make_server(port: int) -> ThreadingHTTPServer:
    return ThreadingHTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    with make_server(int(sys.argv[1]) if sys.argv[1:] else 8000) as server:
        print(f"Open http://127.0.0.1:{server.server_port}/")
        server.serve_forever()
