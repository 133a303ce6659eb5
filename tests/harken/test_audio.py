import av
import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from harken import HarkenError, audio, load
from harken.boards.room import DEMO_AUDIO
from tests.tones import HIGH, LOW, labels_of, scene, tone

CLEAN = scene(3, (0.5, LOW), (2, HIGH))


def at_rate(rate, samples=CLEAN):
    return resample_poly(samples / 32768, rate, 16000).astype(np.float32)


def encode(path, codec, rate, samples=CLEAN):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate, layout="stereo")
        frame = av.AudioFrame.from_ndarray(
            np.tile(at_rate(rate, samples), (2, 1)), "fltp", "stereo"
        )
        frame.sample_rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))


def assert_same_events(model, path):
    events, clean = model.detect(audio.read(path)), model.detect(CLEAN)
    assert labels_of(events) == labels_of(clean) == ["low", "high"]
    assert [each.time for each in events] == pytest.approx([each.time for each in clean], abs=0.05)


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "channels"),
    [
        ("a.wav", "PCM_U8", 44100, 1),
        ("a.wav", "PCM_16", 8000, 1),
        ("a.wav", "PCM_24", 48000, 2),
        ("a.wav", "PCM_32", 96000, 6),
        ("a.wav", "FLOAT", 44100, 3),
        ("a.wav", "DOUBLE", 22050, 1),
        ("a.flac", "PCM_24", 44100, 2),
        ("a.aiff", "PCM_16", 44100, 2),
        ("a.ogg", "VORBIS", 44100, 1),
        ("a.mp3", "MPEG_LAYER_III", 44100, 2),
    ],
)
def test_any_depth_rate_and_channel_count(tones, tmp_path, name, subtype, rate, channels):
    soundfile.write(tmp_path / name, np.tile(at_rate(rate)[:, None], channels), rate, subtype)
    assert_same_events(load(tones), tmp_path / name)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.webm", "libopus"), ("a.opus", "libopus")]
)
def test_what_phones_and_browsers_save(tones, tmp_path, name, codec):
    encode(tmp_path / name, codec, 48000)
    assert_same_events(load(tones), tmp_path / name)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.webm", "libopus"), ("a.mp3", "libmp3lame")]
)
def test_speech_gives_the_same_words_after_a_lossy_codec(tmp_path, name, codec):
    model, speech = load("commands"), audio.read(DEMO_AUDIO)
    encode(tmp_path / name, codec, 48000, speech)
    assert labels_of(model.detect(audio.read(tmp_path / name))) == labels_of(model.detect(speech))


@pytest.mark.parametrize("gains", [(1,), (1, 1), (1, 0), (0, 1), (1, -1), (0, 0, 1, 0)])
def test_the_samples_of_one_microphone_come_back_exactly(tmp_path, gains):
    soundfile.write(tmp_path / "a.wav", np.outer(CLEAN, gains).astype(np.int16), 16000)
    assert np.array_equal(audio.read(tmp_path / "a.wav"), CLEAN)


def test_the_content_decides_and_not_the_name(tmp_path):
    soundfile.write(tmp_path / "é a:b.WAV", CLEAN, 16000, format="FLAC")
    assert np.array_equal(audio.read(tmp_path / "é a:b.WAV"), CLEAN)


@pytest.mark.parametrize("content", [b"", b"not audio", b"RIFF\0\0\0\0WAVEfmt "])
def test_an_unreadable_file_is_named(tmp_path, content):
    (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(HarkenError, match=r"cannot read .*bad\.wav"):
        audio.read(tmp_path / "bad.wav")


def test_a_playlist_is_not_followed(tmp_path):
    audio.write_wav(tmp_path / "other.wav", CLEAN)
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(HarkenError, match=r"list\.wav"):
        audio.read(tmp_path / "list.wav")


def test_a_length_limit(tmp_path):
    audio.write_wav(tmp_path / "a.wav", CLEAN)
    assert len(audio.read(tmp_path / "a.wav", longest_seconds=3)) == len(CLEAN)
    with pytest.raises(HarkenError, match="longer than 2 s"):
        audio.read(tmp_path / "a.wav", longest_seconds=2)


def test_folders_are_searched_past_stray_files(tmp_path):
    names = ["b.WAV", "._b.WAV", ".DS_Store", "b.txt", "x/a.m4a", ".git/c.wav", "__MACOSX/d.wav"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert audio.find_audio([tmp_path]) == [tmp_path / "b.WAV", tmp_path / "x/a.m4a"]


def test_floats_are_scaled_and_clipped():
    assert audio.to_pcm([0.5, -1.0, 1.01]).tolist() == [16384, -32768, 32767]


@pytest.mark.parametrize(
    "samples",
    [np.zeros((9, 2), np.int16), [np.nan], np.array([40000]), tone(LOW).astype(np.float32)],
)
def test_samples_that_cannot_be_meant_are_refused(samples):
    with pytest.raises(HarkenError, match="samples"):
        audio.to_pcm(samples)
