import time

from harken import progress


def test_a_log_names_only_the_slow_stages(capsys, monkeypatch):
    with progress.status("Quick"):
        pass
    monkeypatch.setattr(progress, "_SLOW_SECONDS", 0)
    for _ in progress.track([1], "Slow [stage]"):
        while not (logged := capsys.readouterr().err):
            time.sleep(0.01)
    assert logged == "Slow [stage]...\n"
