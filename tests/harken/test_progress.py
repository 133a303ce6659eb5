import os
import time

from harken import progress


def test_a_log_names_only_the_slow_stages(capsys, monkeypatch):
    with progress.status("Quick"):
        pass
    monkeypatch.setattr(progress, "_SLOW_SECONDS", 0)
    for _ in progress.track([1], "Slow [stage]"):
        while not (logged := capsys.readouterr().err):
            time.sleep(0.01)
    assert logged.startswith("Slow [stage]...")


def test_a_log_shows_how_far_a_long_stage_is_even_while_tensorflow_is_hushed(monkeypatch, capfd):
    monkeypatch.setattr(progress, "_SLOW_SECONDS", 0.01)
    monkeypatch.setattr(progress, "_REPEAT_SECONDS", 0.01)
    for step in progress.track(range(4), "Training"):
        if step == 2:
            with progress.quiet_tensorflow():
                os.write(2, b"a remark of TensorFlow's")
                time.sleep(0.5)
    logged = capfd.readouterr().err
    assert logged.count("Training... 50 %") > 1
    assert "remark" not in logged
