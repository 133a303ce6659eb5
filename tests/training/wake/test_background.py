import functools
import hashlib
import http.server
import tarfile
import threading
from dataclasses import replace

import numpy as np
import pytest

from harken import HarkenError, audio
from harken_training.wake import background, thresholds
from harken_training.wake.background import CHUNK_SAMPLES, Background


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Six minutes in 40 files, each one chunk long and at a level that is its number."""
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "corpus"
    folder.mkdir()
    for number in range(40):
        audio.write_wav(folder / f"{number:02}.wav", np.full(CHUNK_SAMPLES, number, np.int16))
    (folder / "00.txt").write_text("Well, HEY Marvin's here")
    (folder / "30.txt").write_text("they marvined")
    return folder


def test_held_back_audio_and_the_phrase_itself_never_reach_training(corpus):
    chunks, rng = Background([corpus], ["hey marvin"]), np.random.default_rng(0)
    trained = {int(chunks.speech(rng, 100)[0]) for _ in range(1000)}
    held = np.concatenate(list(chunks.held_back_audio(most_hours=1)))
    assert len(held) == 8 * CHUNK_SAMPLES
    assert not trained & {0, *np.unique(held)}
    assert 30 in trained


def test_too_little_background_is_refused(corpus):
    with pytest.raises(HarkenError, match=r"only 0\.1 minutes"):
        Background([corpus / "01.wav"], ["hey marvin"])


def test_the_default_corpus_is_downloaded_once_and_only_if_whole(corpus, tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "corpus.tar.gz", "w:gz") as archive:
        archive.add(corpus, "corpus")
    whole = (tmp_path / "corpus.tar.gz").read_bytes()
    (tmp_path / "cut.tar.gz").write_bytes(whole[:-50])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)

    def offer(name):
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        served = replace(default, url=url, sha256=hashlib.sha256(whole).hexdigest())
        monkeypatch.setattr(background, "DEFAULT_CORPORA", (served,))

    default = background.DEFAULT_CORPORA[0]
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            for name in ("moved.tar.gz", "cut.tar.gz"):
                offer(name)
                with pytest.raises(HarkenError, match="cannot download LibriSpeech"):
                    Background([], ["jarvis"])
            offer("corpus.tar.gz")
            assert len(Background([], ["jarvis"]).training) == 32
        finally:
            server.shutdown()
    assert len(Background([], ["jarvis"]).training) == 32


def test_a_threshold_from_two_hours_holds_over_two_hundred():
    rng = np.random.default_rng(0)

    def peak_scores(hours):
        return (256 / (1 + np.exp(2.5 - rng.exponential(0.4, 3000 * hours)))).astype(np.uint8)

    rates = []
    for _ in range(9):
        scores = np.zeros((6000, 40), np.uint8)
        scores[:, :3] = peak_scores(2)[:, None]
        threshold = thresholds.threshold(scores.ravel(), 3, hours=2, per_hour=0.5)
        rates.append((peak_scores(200) > 255 * threshold).sum() / 200)
    assert 0.2 < np.median(rates) < 0.6
