import threading
from contextlib import closing
from http.client import HTTPConnection

import pytest

from harken.playground.server import make_server


@pytest.fixture
def server():
    with make_server(b"the page") as serving:
        threading.Thread(target=serving.serve_forever, args=[0.01]).start()
        yield serving
        serving.shutdown()


def get(server, path, **headers):
    with closing(HTTPConnection(*server.server_address)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_only_the_page_is_served_and_only_on_loopback(server):
    assert server.server_address[0] == "127.0.0.1"
    assert get(server, "/") == (200, b"the page")
    assert get(server, "/pyproject.toml")[0] == 404
    assert get(server, "/", Host="elsewhere.invalid")[0] == 403


def test_a_port_in_use_is_named(server, cli, tones):
    result = cli("playground", tones, "--port", server.server_port)
    assert result.exit_code == 1
    assert f"port {server.server_port}" in result.stderr


def test_a_folder_is_written_again_but_somebodys_site_is_not(cli, tones, tmp_path):
    assert [cli("playground", tones, "-o", tmp_path / "ours").exit_code for _ in "12"] == [0, 0]
    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "index.html").write_text("mine")
    assert cli("playground", tones, "-o", theirs).exit_code == 1
    assert (theirs / "index.html").read_text() == "mine"
