from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from hitstop.frontends.web.files import STATIC

# On Windows, `mimetypes` takes its types from the registry, which any installer may change.
BAD_REGISTRY = """
import mimetypes
from hitstop import standard_game
for suffix in (".js", ".css", ".html", ".htm", ".ts"):
    mimetypes.add_type("application/x-installed", suffix)
mimetypes.add_type("text/plain", ".js")
game = standard_game()
"""
EXPECTED = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".ts": "text/plain"}


@pytest.fixture(autouse=True)
def bad_registry(tmp_path):
    (tmp_path / "windows.py").write_text(BAD_REGISTRY)


def media_type(server, path):
    connection = HTTPConnection(urlsplit(server["url"]).netloc)
    connection.request("GET", f"{path}?{urlsplit(server['url']).query}")
    with connection.getresponse() as response:
        connection.close()
        return response.headers.get_content_type()


def test_the_viewers_files_have_their_types_whatever_the_registry_says(start):
    server = start("view", "--no-open", "--app", "windows:game")
    wanted = {f"/{file.name}": EXPECTED[file.suffix] for file in STATIC.iterdir()}
    wanted["/"] = "text/html"
    assert {path: media_type(server, path) for path in wanted} == wanted


def test_a_page_is_html_whatever_the_registry_says(start, tmp_path):
    (tmp_path / "hud.htm").write_text("<p>HUD")
    server = start("serve", "--page", "hud.htm", "--app", "windows:game")
    assert media_type(server, "/") == "text/html"
