import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harken.datasets import open_dataset
from harken.datasets.named import NAMED, Download
from harken.errors import HarkenError


def archive():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in ("./go/a_nohash_0.wav", "./_background_noise_/hum.wav"):
            tar.addfile(tarfile.TarInfo(name))
    return packed.getvalue()


ARCHIVE = archive()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        fault = self.server.fault
        self.send_response(404 if fault == "missing" else 200)
        self.send_header("Content-Length", str(len(ARCHIVE)))
        self.end_headers()
        self.wfile.write({"cut": ARCHIVE[:50], "altered": ARCHIVE[::-1]}.get(fault, ARCHIVE))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.fault = 0, None
        url = f"http://127.0.0.1:{running.server_port}/toy.tar.gz"
        toy = Download("Toy", url, hashlib.sha256(ARCHIVE).hexdigest(), "CC0")
        monkeypatch.setitem(NAMED, "toy", toy)
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def test_it_is_downloaded_once(server):
    first, second = open_dataset("toy"), open_dataset("toy")
    assert (first.labels, len(first.noise), server.requests) == (["go"], 1, 1)
    assert second == first
    assert sorted(path.name for path in first.root.iterdir()) == ["_background_noise_", "go"]


@pytest.mark.parametrize("fault", ["missing", "cut", "altered"])
def test_a_failed_download_does_not_poison_the_cache(server, fault):
    server.fault = fault
    with pytest.raises(HarkenError, match=r"cannot download Toy from http://127\.0\.0\.1"):
        open_dataset("toy")
    server.fault = None
    assert open_dataset("toy").labels == ["go"]


def test_the_checksum_decides_what_is_cached(server):
    NAMED["toy"].fetch()
    with pytest.raises(HarkenError, match="does not match"):
        replace(NAMED["toy"], sha256="0" * 64).fetch()
