"""What a bare-metal ELF file holds."""

from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from harken.errors import HarkenError


@dataclass(frozen=True)
class Image:
    path: Path
    segments: list[tuple[int, bytes]]  # where each piece is stored, and its bytes
    symbols: dict[str, int]  # a Thumb function's address is odd
    functions: list[tuple[str, range]]
    flash: int  # code, constants and the first values of variables
    static_ram: int  # variables

    @classmethod
    def read(cls, path: Path) -> "Image":
        with path.open("rb") as file:
            elf = ELFFile(file)
            loaded = [segment for segment in elf.iter_segments("PT_LOAD") if segment["p_filesz"]]
            segments = sorted((segment["p_paddr"], segment.data()) for segment in loaded)
            table = elf.get_section_by_name(".symtab")
            if not isinstance(table, SymbolTableSection):
                raise HarkenError(f"{path} has no symbols; add -g, without which zig -Os strips it")
            symbols = list(table.iter_symbols())
            static_ram = sum(
                section["sh_size"]
                for section in elf.iter_sections()
                if section["sh_flags"] & SH_FLAGS.SHF_WRITE
            )
        functions = [
            (symbol.name, range(start := symbol["st_value"] & ~1, start + symbol["st_size"]))
            for symbol in symbols
            if symbol["st_info"]["type"] == "STT_FUNC"
        ]
        addresses = {symbol.name: symbol["st_value"] for symbol in symbols}
        flash = sum(len(data) for _, data in segments)
        return cls(path, segments, addresses, functions, flash, static_ram)

    def describe(self, address: int) -> str:
        """An address and the function that it lies in, for messages."""
        name = next((name for name, span in self.functions if address in span), "no function")
        return f"{address:#x} in {name}"
