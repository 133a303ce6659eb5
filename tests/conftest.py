"""Fixtures for what a user's machine may lack. In CI a missing thing fails instead of skipping."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from harken.cli import main
from harken.model import folder
from harken.paths import cached_folder
from harken.toolchain.compilers import gcc_for
from tests.tones import tone_model

SHARED = Path(os.environ.get("HARKEN_SHARED", Path(__file__).parents[2] / "shared"))

settings.register_profile(
    "harken", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("harken")


@pytest.fixture(scope="session")
def require():
    """require(thing, "what it is") returns the thing, or ends the test if it is absent."""

    def check(thing, description):
        if not thing:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {description}")
        return thing

    return check


@pytest.fixture(scope="session")
def tool(require):
    """tool("qemu-system-arm") is the program's path."""
    return lambda name: require(shutil.which(name), name)


@pytest.fixture(scope="session")
def needs(tool):
    """needs(target, compiler) ends the test unless that can be built and run here."""

    def check(target, compiler="zig"):
        if compiler == "gcc":
            tool(gcc_for(target))
        if target == "cortex-m55":
            tool("qemu-system-arm")

    return check


@pytest.fixture(scope="session")
def peer_models(require):
    require((SHARED / "peer_models").is_dir(), "the peers' models")
    return SHARED / "peer_models"


@pytest.fixture(scope="session")
def data(require):
    """data("wake_words") is the folder of that set of recordings, unpacked once into the cache."""

    def unpacked(name):
        script = SHARED / "data" / "unpack.py"
        require(script.exists(), "the shared recordings")
        if ready := os.environ.get("HARKEN_TEST_DATA"):
            return Path(ready) / name
        command = [sys.executable, script]
        root = cached_folder(
            "test-data", [name], lambda to: subprocess.run([*command, to, name], check=True)
        )
        return root / name

    return unpacked


@pytest.fixture
def cli():
    """cli("detect", ...) runs a command in this process; it has exit_code, stdout and stderr."""
    return lambda *arguments: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )


@pytest.fixture
def tones(tmp_path):
    """The folder of the model in tests/tones.py."""
    model = tone_model()
    folder.save(tmp_path / "tones", model.info, model.tflite)
    return tmp_path / "tones"
