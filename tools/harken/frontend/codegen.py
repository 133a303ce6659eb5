"""A front end as C."""

from harken.csource import Sources, render
from harken.frontend.plan import Integers, make_plan
from harken.frontend.settings import FrontEndSettings


def generate(
    settings: FrontEndSettings, name: str, *, plain: FrontEndSettings | None = None
) -> Sources:
    """NAME_frontend.h and .c, and NAME_frontend_plan.h with the tables.

    Given `plain`, log-mel on the same bands, each frame also leaves those features in the state.
    """
    values = {"name": name, "NAME": name.upper(), "settings": settings, "plan": make_plan(settings)}
    values["plain"] = plain and make_plan(plain).map_numbers
    return {
        f"{name}_{file}": render("harken.frontend", f"{file}.j2", pack=_pack, **values)
        for file in ("frontend.h", "frontend.c", "frontend_plan.h")
    }


def _pack(factors: Integers) -> Integers:
    return factors[:, 1] * 65536 + factors[:, 0] % 65536
