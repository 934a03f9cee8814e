"""The reference lists what there is and nothing else, and the manual's links lead somewhere."""

import re
from importlib import import_module

import pytest
import typer

import assay
from assay.cli import app
from tests.manual.pages import PAGES

COMMANDS = typer.main.get_command(app).commands
MODULES = ["assay", *(f"assay.{name}" for name in dir(assay) if name not in assay.__all__)]


def text(page):
    return PAGES[page].read_text("utf-8")


def test_every_command_is_listed():
    assert set(re.findall(r"^\| `assay (\w+)", text("commands"), re.M)) == set(COMMANDS)


@pytest.mark.parametrize("module", MODULES)
def test_every_public_name_is_listed(module):
    section = text("api").partition(f"## {module}\n")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\|(.*?)\|", section, re.M))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(import_module(module).__all__)


@pytest.mark.parametrize("page", ["tutorial", "commands", "limits", "migrating", "working"])
def test_every_option_exists(page):
    options = {name for command in COMMANDS.values() for one in command.params for name in one.opts}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text(page))) <= {*options, "--help"}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], name
