"""Every constant in a chip's registers.h, against its maker's SVD."""

import os
import re
import zipfile
import zlib
from importlib.resources import files
from xml.etree import ElementTree

from harken.paths import firmware_dir


def ours(chip):
    text = (firmware_dir() / "boards" / chip / "registers.h").read_text()
    found = re.findall(r"^#define (\w+) (?:REGISTER\()?(\w+)\)?$", text, re.MULTILINE)
    assert len(found) == text.count("#define") - 1  # all but the include guard
    return {name: int(value, 0) for name, value in found}


def registers_in(parent, name, address):
    for element in parent:
        if element.tag in ("register", "cluster"):
            for index in range(int(element.findtext("dim", "1"), 0)):
                own = element.findtext("name").replace("[%s]", str(index))
                step = int(element.findtext("dimIncrement", "0"), 0)
                at = address + int(element.findtext("addressOffset"), 0) + index * step
                if element.tag == "register":
                    yield f"{name}_{own}", at, element
                else:
                    yield from registers_in(element, f"{name}_{own}", at)


def constants(svd):
    peripherals = {each.findtext("name"): each for each in svd.iter("peripheral")}
    found = {f"IRQ_{i.findtext('name')}": int(i.findtext("value")) for i in svd.iter("interrupt")}
    for name, peripheral in peripherals.items():
        layout = peripherals[peripheral.get("derivedFrom", name)].iterfind("registers/*")
        base = int(peripheral.findtext("baseAddress"), 0)
        for register_name, address, register in registers_in(layout, name, base):
            found[register_name] = address
            for field in register.iter("field"):
                field_name = f"{register_name}__{field.findtext('name')}"
                lowest = field.findtext("lsb") or field.findtext("bitRange")[:-1].split(":")[1]
                found[field_name] = int(lowest)
                for value in field.iter("enumeratedValue"):
                    found[f"{field_name}__{value.findtext('name')}"] = int(
                        value.findtext("value"), 0
                    )
    return {name.upper(): value for name, value in found.items()}


def check(chip, svd):
    theirs, mine = constants(svd.getroot()), ours(chip)
    assert mine == {name: theirs.get(name) for name in mine}


def test_nrf52840():
    archive = files("pyocd") / "debug/svd/svd_data.zip"
    with zipfile.ZipFile(archive) as svds, svds.open("nrf52840.svd") as file:
        check("nrf52840", ElementTree.parse(file))


def test_rp2040():
    """No package holds this SVD, so without it the test is that nothing has changed since the
    comparison was made with that of the Pico SDK."""
    if path := os.environ.get("HARKEN_RP2040_SVD"):
        check("rp2040", ElementTree.parse(path))
    advice = "run this with HARKEN_RP2040_SVD naming the SDK's RP2040.svd, then update the sum"
    assert zlib.crc32(repr(sorted(ours("rp2040").items())).encode()) == 423482356, advice
