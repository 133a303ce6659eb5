import json

import pytest

from benchmarks import cost
from harken import bench
from harken.compiler import Network
from harken.compiler.writer import write_graph
from tests.harken.compiler.graphs import Maker


@pytest.fixture
def temporal(tmp_path):
    """A network that streams: 20 frames in, 16 columns between its layers."""
    m = Maker(0, (1, 20, 1, 8))
    path = tmp_path / "Temporal.TFLITE"
    path.write_bytes(write_graph(m.graph(m.conv(m.conv(m.input, 16, (5, 1)), 4, (16, 1)))))
    return path


def figures(cli, *arguments):
    result = cli("bench", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_a_bare_network_is_counted_per_step_or_per_window(cli, temporal):
    step, window = (figures(cli, temporal, *option) for option in ([], ["--no-stream"]))
    assert "front_end" not in step and "pipeline" not in step
    step, window = step["network"], window["network"]
    assert (step["per"], step["macs"]) == ("step", 5 * 8 * 16 + 16 * 16 * 4)
    assert (window["per"], window["macs"]) == ("window", 16 * 5 * 8 * 16 + 16 * 16 * 4)
    assert window["instructions"] > 3 * step["instructions"]
    for network in (step, window):
        in_layers = sum(layer["instructions"] for layer in network["layers"])
        assert network["instructions"] - 100 < in_layers < network["instructions"]
        assert network["instructions"] < network["cycles"] < 2 * network["instructions"]
        assert network["flash"] > 5 * 8 * 16 + 16 * 16 * 4
        assert network["ram"] > 16 * 16 + network["stack"] > 16 * 16


def test_the_pipeline_costs_what_its_parts_do(cli, tones):
    parts = figures(cli, tones)
    frame, step, second = (parts[name] for name in ("front_end", "network", "pipeline"))
    expected = 100 * (frame["instructions"] + step["instructions"] / step["step_frames"])
    assert expected * 0.98 < second["instructions"] < expected * 1.05
    assert second["flash"] > frame["flash"] and second["ram"] > frame["ram"]


@pytest.mark.parametrize(("target", "has_cycles"), [("cortex-m0plus", True), ("rv32", False)])
def test_tables_show_layers_and_only_the_cycles_that_are_estimated(
    cli, temporal, target, has_cycles
):
    text = cli("bench", temporal, "--on", target).stdout
    assert text.count("convolution") == 2
    assert ("cycles" in text) == has_cycles


def test_a_damaged_network_is_named(cli, temporal):
    temporal.write_bytes(temporal.read_bytes()[:200])
    result = cli("bench", temporal)
    assert result.exit_code == 1 and temporal.name in result.stderr


# How many times fewer instructions than TFLite Micro, on each of cost.CORES. Counts are exact, so
# these hold on any machine.
PROMISED = {
    "microWakeWord alexa, step": (4.5, 4, 3),
    "micro_speech, window": (3.5, 2, 5),
    "MLPerf DS-CNN, window": (2.2, 2.2, 1.8),
    "MLPerf streaming, step": (30, 35, 15),
    "alexa from samples to events, second": (4, 3, 6),
}


@pytest.mark.parametrize("compiler", ["zig", "gcc"])
@pytest.mark.parametrize("core", cost.CORES)
def test_cheaper_than_tflite_micro(peer_models, needs, core, compiler):
    needs(core, compiler)
    rows, position = {row.title: row for row in cost.peer_rows(peer_models)}, cost.CORES.index(core)
    results = {title: rows[title].measure(core, compiler) for title in PROMISED}
    for title, factors in PROMISED.items():
        assert results[title].instructions * factors[position] <= rows[title].instructions[position]
    if core == "cortex-m4":
        assert results["MLPerf DS-CNN, window"].cycles <= 4_400_000
        always_on = results["alexa from samples to events, second"]
        assert always_on.ram <= 12 * 1024 and always_on.flash <= 60 * 1024


def test_a_network_that_keeps_its_own_state_is_counted_per_call(peer_models):
    network = Network.from_tflite(peer_models / "alexa.tflite")
    whole, streamed = (bench.measure_network(network, "cortex-m4", stream=s) for s in (False, True))
    assert whole == streamed and whole.macs == 23_968
