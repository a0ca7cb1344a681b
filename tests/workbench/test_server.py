"""The command, and whom its server answers."""

import json
import os
import re
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest


@pytest.fixture
def fetch(address):
    """Ask the test's own server. `TOKEN` in a path stands for the right one."""
    url = urlsplit(address)

    def fetch(path, body=None, **headers):
        connection = HTTPConnection(url.hostname, url.port, timeout=60)
        named = {name.replace("_", "-"): value.replace("PORT", str(url.port)) for name, value in headers.items()}
        path = path.replace("TOKEN", url.query.removeprefix("token="))
        connection.request("GET" if body is None else "POST", path, body, named)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    return fetch


def test_it_listens_on_loopback_and_prints_a_token(address):
    pytest.importorskip("psutil", "6")
    port = int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=[\w-]{32}", address)[1])
    servers = [child for child in psutil.Process().children() if "workbench" in child.cmdline()]
    sockets = [each for server in servers for each in server.net_connections()]
    assert {each.laddr.ip for each in sockets if each.laddr.port == port} == {"127.0.0.1"}


def test_its_own_page_is_answered(fetch):
    page = fetch("/?token=TOKEN", Host="localhost:PORT")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "set-cookie" not in page.headers
    assert {fetch(path).status for path in re.findall(r'(?:href|src)="(/[^"]*)"', page.text)} == {200}
    assert json.loads(fetch("/TOKEN/ask", "{}", Origin="http://127.0.0.1:PORT").text)["view"]["examples"]


@pytest.mark.parametrize("path", ["/", "/?token=", "/?token=wrong", "/?token=%C3%A9", "/app.js", "/x/app.js", "//ask"])
def test_a_request_without_the_token_is_refused(fetch, path):
    assert fetch(path).status == fetch(path, "{}").status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org:PORT"},
        {"Host": "127.0.0.1.example.org:PORT"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(fetch, headers):
    assert fetch("/?token=TOKEN", **headers).status == fetch("/TOKEN/ask", "{}", **headers).status == 403


@pytest.mark.parametrize("name", ["../server.py", "..%2Fserver.py", "server.py", "page.html"])
def test_it_serves_no_other_file(fetch, name):
    assert fetch(f"/TOKEN/{name}").status == 404


@pytest.mark.parametrize("body", ["", "{", "[" * 100_000, "3", b"\xff", '{"action": {"number": "x"}}'], ids=range(6))
def test_a_bad_request_gets_a_reason(fetch, body):
    response = fetch("/TOKEN/ask", body)
    assert (response.status, response.text.endswith(".")) == (400, True)


def test_an_oversized_request_is_refused_before_it_is_sent(fetch):
    response = fetch("/TOKEN/ask", "", Content_Length=str(10**10))
    assert (response.status, "limit" in response.text) == (413, True)


def test_a_missing_file_or_a_busy_port_is_an_error(run, address):
    status, _, error = run("workbench", "absent.rules", "--no-browser")
    assert (status, "absent.rules" in error) == (1, True)
    status, _, error = run("workbench", "--port", urlsplit(address).port, "--no-browser")
    assert (status, "Cannot listen" in error) == (1, True)


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_the_browser_is_started_with_a_token_that_works_once(served, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$1" > pipe\n')
    browser.chmod(0o700)
    with served("--port", "0", cwd=tmp_path, browser=str(browser)) as address:
        once, direct = (tmp_path / "pipe").read_text().strip(), build_opener(ProxyHandler({}))
        assert direct.open(once).url == address != once
        with pytest.raises(HTTPError, match="403"):
            direct.open(once)
