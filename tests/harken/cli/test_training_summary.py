from pathlib import Path

import pytest

from harken.cli import training_summary
from harken.model.info import Source
from tests.tones import tone_model


@pytest.mark.parametrize(
    ("hours", "rate", "warnings"), [(3, 14, []), (3, 70, ["over the 15"]), (0.1, 0, ["to trust"])]
)
def test_a_missed_rate_a_short_background_and_a_licence_are_warned_of(
    capsys, hours, rate, warnings
):
    info = tone_model().info
    info.recipe["false_accepts_per_hour"] = 15
    info.quality["calibration"] = {"hours": hours, "false_accepts_per_hour": rate}
    info.sources.append(Source("memos", "not stated", commercial=False))
    training_summary.show(info, Path("model"))
    said = capsys.readouterr().err
    assert [each for each in ("over the 15", "to trust") if each in said] == warnings
    assert "commercial use: memos" in said
