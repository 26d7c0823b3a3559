import socket
from contextlib import closing
from http.client import HTTPConnection
from queue import Queue
from urllib.parse import urlsplit

from playwright.sync_api import expect

from hitstop.frontends.web.browser import opened_in_browser
from hitstop.frontends.web.server import Server
from hitstop.frontends.web.token import kept_token


def test_a_connection_does_not_wait_to_fill_its_packets():
    with closing(Server(0, "t")) as server, socket.create_connection(("127.0.0.1", server.port)):
        accepted, _ = server._listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_viewer_answers_only_with_its_token_or_the_cookie_that_it_gave(url):
    address = urlsplit(url)

    def get(path, cookie=""):
        with closing(HTTPConnection(address.netloc)) as connection:
            connection.request("GET", path, headers={"Cookie": cookie})
            response = connection.getresponse()
            return response.status, response.getheader("Set-Cookie")

    status, given = get(f"/?{address.query}")
    cookie = given.partition(";")[0]
    assert status == 200
    assert "HttpOnly" in given
    assert address.query.removeprefix("token=") not in given
    for path in ("/", "/main.js", "/api/runs"):
        assert get(path, cookie) == (200, None)
        assert get(path) == get(path, cookie[:-1]) == get(f"{path}?token=%FF") == (403, None)


def test_the_browser_is_given_a_private_file_and_no_token(page, url, demo, tmp_path, monkeypatch):
    home, opened = tmp_path / "home", Queue()
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("webbrowser.open", opened.put)
    page.context.clear_cookies()
    with opened_in_browser(f"{url}#run={demo[0].id}&t=1&end=4"):
        [file] = home.iterdir()
        assert (opened.get(timeout=20), file.stat().st_mode & 0o077) == (file.as_uri(), 0)
        page.goto(file.as_uri(), wait_until="commit")
        expect(page.locator("#clock")).to_contain_text("1.000 s")
    assert (list(home.iterdir()), urlsplit(page.url).query) == ([], "")
    page.reload()
    expect(page.locator("#hud")).to_contain_text("100 / 100")


def test_a_token_file_that_others_could_read_becomes_private(tmp_path):
    file = tmp_path / "token"
    file.write_bytes(b"\xef\xbb\xbfa token of my own\r\n")
    file.chmod(0o644)
    assert (kept_token(file), file.stat().st_mode & 0o777) == ("a token of my own", 0o600)
