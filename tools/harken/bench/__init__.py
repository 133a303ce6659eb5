"""What a model costs on a core: instructions, estimated cycles, flash and RAM."""

from harken.bench.measure import (
    LayerCost,
    Measurement,
    NetworkMeasurement,
    measure_front_end,
    measure_model,
    measure_network,
    measure_pipeline,
)

__all__ = [
    "LayerCost",
    "Measurement",
    "NetworkMeasurement",
    "measure_front_end",
    "measure_model",
    "measure_network",
    "measure_pipeline",
]
