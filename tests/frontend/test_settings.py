import msgspec
import pytest

from harken.errors import HarkenError
from harken.frontend import MICRO, FrontEndSettings, generate


@pytest.mark.parametrize(
    "wrong",
    [
        {"window": 2048},
        {"window": 401},
        {"step": 0},
        {"step": 482},
        {"bands": 0},
        {"high_hz": 9000},
        {"low_hz": float("nan")},
        {"floor_db": -15},
    ],
)
def test_a_setting_out_of_range_is_named(wrong):
    [(name, value)] = wrong.items()
    with pytest.raises(HarkenError, match=f"{name}.*{value}"):
        FrontEndSettings(**wrong)


def test_empty_bands_are_refused_with_the_cure():
    with pytest.raises(HarkenError, match="fewer bands"):
        generate(FrontEndSettings(window=128, step=64, bands=80), "model")


def test_settings_survive_json():
    assert msgspec.json.decode(msgspec.json.encode(MICRO), type=FrontEndSettings) == MICRO


def test_samples_is_the_least_that_gives_the_frames():
    classic = FrontEndSettings(window=512, step=500, bands=32)
    assert classic.frames(classic.samples(32)) == 32
    assert classic.frames(classic.samples(32) - 1) == 31
