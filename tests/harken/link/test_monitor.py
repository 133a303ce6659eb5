"""`harken monitor` against the emulated board."""

import io
import json
import signal
import sys
import time

import numpy as np
import pytest
from rich.console import Console

from benchmarks.emulators.serial_line import Report, monitoring
from harken import audio
from harken.boards import protocol_emulated, room
from harken.link import records
from harken.link.display import terminal_display
from harken.pipeline.phrases import phrase_model
from tests.firmware.support import TONES, built, commands, host_events, wake_word


@pytest.fixture
def sound():
    return TONES


@pytest.fixture
def monitor(cli, tmp_path):
    """Runs the command on a board whose microphone hears `heard`."""

    def run(heard, *options, firmware=None, exit_code=0):
        (firmware or built("emulated")).save(tmp_path / "a build & more")
        audio.write_wav(tmp_path / "room?.wav", heard)
        port = protocol_emulated.url(
            tmp_path / "a build & more", [tmp_path / "room?.wav"], fast=True
        )
        result = cli("monitor", "--port", port, "--json", *options)
        assert result.exit_code == exit_code, result.output
        report = Report(result.stdout)
        report.stderr = result.stderr
        return report

    return run


def test_events_and_their_summary(monitor, sound):
    report, expected = monitor(sound, "--scores"), host_events("tones", sound)
    assert report.events == expected
    seconds = report.summary["seconds"]
    assert seconds == pytest.approx(len(sound) / 16000 + 1, abs=0.21)
    assert report.summary["events_per_hour"] == pytest.approx(
        len(expected) * 3600 / seconds, abs=0.01
    )
    assert 0.005 < report.summary["load"] <= report.summary["peak_load"] < 0.15
    assert report.topics == ["connected"]
    assert max(each["scores"]["low"] for each in report.all("scores")) > 0.5


def test_it_stops_after_the_seconds_asked_for(monitor, sound):
    assert monitor(sound, "--seconds", 1).summary["seconds"] == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_with_a_summary(tmp_path, number):
    built("emulated", "commands").save(tmp_path)
    with monitoring(f"emulated://{tmp_path}?fast") as finish:
        time.sleep(0.2)
        assert finish(number).summary["dropped_seconds"] == 0


def test_thresholds_for_all_keywords_and_for_one(monitor, sound):
    report = monitor(sound, "--threshold", 1, "--threshold", "high=0.5")
    assert [label for _, label, _ in report.events] == ["high"]
    assert report.all("board")[-1]["thresholds"] == {"high": 0.498}


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--threshold", "maybe=0.5"], "no label 'maybe'; it has "),
        (["--gain", 100], "outside this board's range"),
        (["--phrase", "lights on"], "no phrases to change"),
        (["--phrase", "./mistyped"], "a folder must exist"),
        (["--exec", "no-such-program --on"], "no program 'no-such-program'"),
        (["--play", __file__], "cannot read"),
        (["--record", __file__], "exists already"),
    ],
)
def test_what_cannot_be_done_is_refused(monitor, sound, options, complaint):
    assert complaint in monitor(sound, *options, exit_code=1).stderr


@pytest.mark.parametrize(
    ("decibels", "faults"),
    [(-40, ["quiet"]), (-12, []), (0, []), (12, ["clipping"]), (-200, ["dead"])],
)
def test_it_judges_the_microphones_level(monitor, data, decibels, faults):
    sound = commands(data)
    loud = sound / np.abs(sound).max() * 0.9
    assert monitor(loud * 10 ** (decibels / 20)).summary["microphone"] == faults


@pytest.mark.parametrize(("seconds", "faults"), [(5, []), (11, ["dead"])])
def test_after_speech_only_long_digital_silence_is_a_dead_microphone(
    monitor, sound, seconds, faults
):
    assert monitor(np.pad(sound, (0, 16000 * seconds))).summary["microphone"] == faults


def test_a_stall_of_300_ms_is_shown_and_detection_recovers(monitor, sound, monkeypatch):
    late = np.pad(sound, (32_000, 0))
    parts = [*late[:16_000].reshape(-1, 128), late[16_000:20_864], *late[20_864:].reshape(-1, 128)]
    monkeypatch.setattr(room, "play", lambda *_, **__: iter(parts))
    report = monitor(sound)
    assert report.summary["dropped_seconds"] == pytest.approx(0.296)
    assert "the board dropped 296 ms of audio" in [each["text"] for each in report.all("notice")]
    assert report.summary["events"] == len(host_events("tones", sound)) > 0


def test_gain_cures_a_quiet_microphone(monitor, sound):
    report = monitor(sound // 64, "--gain", 36)
    assert (report.summary["microphone"], report.all("board")[-1]["gain_db"]) == ([], 36)


def test_it_knows_pdm_bits_read_as_samples(monitor, sound):
    running_total = np.cumsum(0.5 + np.repeat(sound[:12_000], 64) / 65536 + 1e-3)
    dither = np.random.default_rng(0).random(len(running_total)) * 0.3
    bits = np.diff(np.floor(running_total + dither), prepend=0) > 0
    assert "garbled" in monitor(np.packbits(bits).view(np.int16)).summary["microphone"]


def test_a_recording_is_what_the_microphone_heard(monitor, sound, tmp_path):
    monitor(sound, "--record", tmp_path / "heard.wav")
    heard = audio.read(tmp_path / "heard.wav")
    assert len(heard) > len(sound) - 1000
    assert heard.tobytes() in sound.tobytes() + bytes(32_000)


def test_the_log_is_appended_to(monitor, sound, tmp_path):
    log = tmp_path / "log.jsonl"
    events = [event for _ in range(2) for event in monitor(sound, "--log", log).events]
    assert Report(log.read_text()).events == events


def test_a_program_gets_each_label_as_an_argument(monitor, sound, tmp_path):
    script = tmp_path / "my action.py"
    script.write_text(
        "import json, os, sys\n"
        "print('not JSON')\n"
        "with open(sys.argv[1], 'a') as file:\n"
        "    print(json.dumps([float(os.environ['HARKEN_TIME']), *sys.argv[2:]]), file=file)\n"
    )
    calls = tmp_path / "calls"
    report = monitor(sound, "--exec", f"'{sys.executable}' '{script}' '{calls}' $HOME;ls")
    assert sorted(map(json.loads, calls.read_text().splitlines())) == [
        [at, "$HOME;ls", label] for at, label, _ in report.events
    ]


@pytest.mark.parametrize("gate", [False, True])
def test_playing_a_file_gives_the_hosts_events(monitor, sound, tmp_path, tones, gate):
    audio.write_wav(tmp_path / "play.wav", sound)
    options = ["--play", tmp_path / "play.wav", "--model", tones, "--threshold", "high=1"]
    (comparison,) = monitor(sound, *options, firmware=built("emulated", gate=gate)).all(
        "comparison"
    )
    assert comparison["equal"]
    assert [event["label"] for event in comparison["board"]] == ["low", "low"]


def test_playing_fails_if_the_board_differs(monitor, sound, tmp_path, tones, monkeypatch):
    audio.write_wav(tmp_path / "play.wav", sound)
    play = ["--play", tmp_path / "play.wav"]
    assert "give its folder with --model" in monitor(sound, *play, exit_code=1).stderr
    assert "not built from" in monitor(sound, *play, "--model", "commands", exit_code=1).stderr
    monkeypatch.setattr("harken.pipeline.Listener.feed", lambda self, samples: [])
    report = monitor(sound, *play, "--model", tones, exit_code=1)
    assert not report.all("comparison")[0]["equal"]


@pytest.mark.parametrize("base", ["phonemes_mel", "phonemes"])
def test_phrases_change_without_flashing(monitor, cli, data, tmp_path, base):
    assert cli("phrase", "alexa", "--model", base, "-o", tmp_path / "typed").exit_code == 0
    firmware = built("emulated", str(tmp_path / "typed"))
    sound = np.concatenate([wake_word(data, word, typed=True) for word in ("alexa", "jarvis")])
    assert [label for _, label, _ in monitor(sound, firmware=firmware).events] == ["alexa"]

    phrases = ["--phrase", "open the window", "--phrase", "jarvis"]
    report = monitor(sound, *phrases, firmware=firmware)
    assert report.all("board")[-1]["labels"] == ["open the window", "jarvis"]
    own = phrase_model(["open the window", "jarvis"], base=base)[0].info.detector.thresholds
    assert report.all("board")[-1]["thresholds"] == pytest.approx(own, abs=0.002)
    assert [label for _, label, _ in report.events] == ["jarvis"]
    renamed = monitor(sound, "--phrase", "zed", "--say", "zed=JH AA R V IH S", firmware=firmware)
    assert [label for _, label, _ in renamed.events] == ["zed"]
    assert cli("phrase", "open the window", "jarvis", "-o", tmp_path / "other").exit_code == 0
    assert monitor(sound, "--phrase", tmp_path / "other", firmware=firmware).events == report.events
    audio.write_wav(tmp_path / "play.wav", sound)
    play = ["--play", tmp_path / "play.wav", "--model", tmp_path / "typed"]
    assert monitor(sound, *phrases, *play, firmware=firmware).all("comparison")[0]["board"]


def test_a_terminal_gets_bars_and_labels_stay_text():
    screen = io.StringIO()
    with terminal_display(Console(file=screen, force_terminal=True, color_system=None)) as show:
        show(records.Board("pico", "mine", "0", ["[red]on", "unknown"], {"[red]on": 0.75}, 0))
        show(records.Status(1, -40, 0.1, 0))
        show(records.Scores({"[red]on": 0.5, "unknown": 0.5}))
        show(records.Event(1.5, "[red]on", 0.9))
    assert "1.50 s  [red]on  0.90" in screen.getvalue()
    assert f"[red]on  {'█' * 20}{'·' * 10}│{'·' * 9}  0.50" in screen.getvalue()
    assert "unknown" not in screen.getvalue()
