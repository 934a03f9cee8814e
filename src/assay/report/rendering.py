"""The template environment. Every value is escaped, so users' text stays text."""

from functools import cache
from typing import Any

import jinja2

from assay._runtime import words
from assay._runtime.version import __version__
from assay.conditions.condition import spell


def render(template: str, **values: Any) -> str:
    """A page from `templates`."""
    return _environment().get_template(template).render(**values)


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
        "percent": words.percent,
        "rounded": words.rounded,
        "grouped": "{:,}".format,
        "figure": words.figure,
        "spell": spell,
        "short": words.short,
    }
    return environment
