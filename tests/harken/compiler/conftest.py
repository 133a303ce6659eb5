import importlib.util

import pytest


@pytest.fixture(scope="session")
def micro(require):
    """micro(model bytes, inputs, output count) is what TFLite Micro gives."""
    from tests.harken.compiler.graphs import micro_outputs

    require(importlib.util.find_spec("tflite_micro"), "the tflite-micro wheel")
    return micro_outputs
