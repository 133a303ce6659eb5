"""Pages that hold everything they show, and in which users' text stays text."""

import base64

import jinja2


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def render_page(package: str, template: str, /, **values: object) -> str:
    """Fill in a file of `package`'s templates folder. It may include base.css."""
    loaders = [jinja2.PackageLoader(name) for name in (package, "harken.report")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(template).render(**values)
