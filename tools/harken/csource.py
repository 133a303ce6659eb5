"""Writing C: arrays, strings, names and templates."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, SupportsInt

if TYPE_CHECKING:
    import jinja2

Sources = dict[str, str]
"""The text of each file, by its name."""


def c_array(values: Iterable[SupportsInt]) -> str:
    """A braced initialiser."""
    numbers = [str(int(value)) for value in values]
    per_line = 96 // (max(map(len, numbers), default=1) + 2)
    rows = (", ".join(numbers[at : at + per_line]) for at in range(0, len(numbers), per_line))
    return "{\n" + textwrap.indent(",\n".join(rows), "    ") + "\n}"


def c_string(text: str) -> str:
    """A UTF-8 literal that is also safe inside a comment and holds no trigraph."""
    plain = re.compile(rb"[\w .,:;!'()+=<>@#&-]")
    pieces = (
        chr(byte) if plain.match(bytes([byte])) else f"\\{byte:03o}" for byte in text.encode()
    )
    return '"' + "".join(pieces) + '"'


def c_identifier(text: str) -> str:
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9]+", "_", ascii_text.lower()).strip("_")
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


@cache
def _environment(package: str) -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(c_array=c_array, c_string=c_string)
    return environment


def render(package: str, template: str, /, **values: object) -> str:
    """Fill in a file of `package`'s templates folder, with the filters c_array and c_string."""
    return _environment(package).get_template(template).render(**values)
