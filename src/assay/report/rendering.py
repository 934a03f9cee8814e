"""The template environment. Every value is escaped, so users' text stays text."""

import base64
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape

from assay._runtime import words
from assay._runtime.version import __version__
from assay.conditions.condition import spell


def render(template: str, **values: Any) -> str:
    """A page from `templates`."""
    return _environment().get_template(template).render(**values)


def images(charts: Mapping[str, Callable[[], Any]]) -> dict[str, str]:
    """Each chart as the address of an image, in which no text can act as markup."""
    import vl_convert

    drawn = {
        kind: vl_convert.vegalite_to_svg(chart().to_dict(validate=False)) for kind, chart in charts.items()
    }
    return {
        kind: "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
        for kind, svg in drawn.items()
    }


def _with_options(text: str) -> Markup:
    """Escaped text in which doubled spaces show, and no line breaks inside an option such as --keep."""
    text = re.sub(" (?= )", "\N{NO-BREAK SPACE}", text)
    return Markup(re.sub(r"(?<= )--[a-z-]+", r'<span class="flag">\g<0></span>', str(escape(text))))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("assay.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["version"] = __version__
    environment.filters |= {
        "counted": words.counted,
        "listed": words.listed,
        "options": _with_options,
        "percent": words.percent,
        "rounded": words.rounded,
        "grouped": "{:,}".format,
        "figure": words.figure,
        "score": words.score,
        "spell": spell,
        "short": words.short,
    }
    return environment
