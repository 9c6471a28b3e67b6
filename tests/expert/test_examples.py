import html
import io
import re
import runpy
import threading
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(name, capsys):
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    return capsys.readouterr().out


def test_loan(capsys):
    output = output_of("loan.py", capsys)
    verdicts = dict(re.findall(r"^(\w+): (yes|no|unknown)$", output, re.MULTILINE))
    assert verdicts == (
        dict.fromkeys(["张三", "周九"], "yes")
        | dict.fromkeys(["李四", "王五"], "no")
        | dict.fromkeys(["赵六", "钱七", "孙八"], "unknown")
    )
    assert "+ 批准(王五)" in output and "still needs: 逾期(吴十, _)" in output


def test_animals(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("no\nwhy\nno\nperhaps\nyes\nno\n0.9\nyes\n"))
    output = output_of("animals.py", capsys)
    assert "this is asked: Does it give milk?" in output and "'perhaps' does not answer" in output
    assert "It is: penguin" in output


def test_diagnosis(capsys):
    output = output_of("diagnosis.py", capsys)
    assert re.findall(r"^(?:ALARM|clear) \w+", output, re.MULTILINE)[2:] == [
        "clear build_server",
        "clear storage",
        "ALARM lab_switch",
        "clear lab_switch",
    ]
    assert "lab_switch: let it cool" in output and "[bad monitoring]" in output


@pytest.fixture
def visit():
    server = runpy.run_path(str(EXAMPLES / "web_consultation.py"))["make_server"](0)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def request(page=None, reply=""):
        with closing(HTTPConnection(*server.server_address)) as connection:
            if page is None:
                connection.request("GET", "/")
            else:
                replies = html.unescape(re.search(r'name=replies value="([^"]*)"', page)[1])
                connection.request("POST", "/", urlencode({"replies": replies, "reply": reply}))
            response = connection.getresponse()
            return response.status, response.read().decode()

    assert server.server_address[0] == "127.0.0.1"
    yield request
    server.shutdown()
    server.server_close()


def test_the_web_service_keeps_visitors_apart(visit):
    _, first = visit()
    (_, mammal), (_, other) = visit(first, "yes"), visit(first, "no")
    assert "Does it eat meat?" in mammal and "Does it give milk?" in other
    assert "this is asked" in visit(mammal, "why")[1]
    status, again = visit(mammal, "<b>perhaps</b>")
    assert status == 400 and "<b>" not in again and "Does it eat meat?" in again
    assert "<h2>tiger</h2>" in visit(visit(again, "yes")[1], "striped")[1]
