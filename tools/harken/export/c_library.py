"""One folder of C that is also a CMake, Zephyr, ESP-IDF and PlatformIO library."""

from pathlib import Path

from harken.compiler import Network
from harken.csource import Sources
from harken.export.bundle import filled, library_sources, origins, write
from harken.pipeline import Model


def _with_build_files(name: str, sources: Sources) -> Sources:
    units = sorted(file for file in sources if file.endswith(".c"))
    files = ("CMakeLists.txt", "idf_component.yml", "library.json")
    zephyr = ("module.yml", "Kconfig")
    return {
        **sources,
        **{file: filled(f"{file}.j2", name, units=units) for file in files},
        **{f"zephyr/{file}": filled(f"{file}.j2", name) for file in zephyr},
    }


def export(model: Model, folder: Path, name: str, *, monitor: bool = False) -> None:
    """`monitor` adds the wire protocol."""
    files = _with_build_files(name, library_sources(name, model.sources(name), monitor=monitor))
    files |= {f"examples/i2s_dma.{kind}": filled(f"i2s_dma.{kind}.j2", name) for kind in "hc"}
    files["README.md"] = filled("README.c.md.j2", name, monitor=monitor)
    write(folder, name, files | origins(model.credits))


def export_network(
    network: Network, folder: Path, name: str, *, stream: bool = True, hop: int = 1
) -> bool:
    """The network alone, for a project that has its own features. Says whether to advise a hop."""
    generated = network.generate(name, stream, hop=hop)
    files = _with_build_files(name, library_sources(name, generated.sources))
    step_macs, window_macs = (
        sum(layer.macs for layer in each.layers)
        for each in (generated, network.generate(name, stream=False))
    )
    takes_part = generated.step_frames < generated.window_frames
    wants_hop = takes_part and hop == 1 and 2 * step_macs > window_macs
    files["README.md"] = filled(
        "README.network.md.j2",
        name,
        network=network,
        generated=generated,
        step_macs=step_macs,
        window_macs=window_macs,
        wants_hop=wants_hop,
    )
    write(folder, name, files)
    return wants_hop
