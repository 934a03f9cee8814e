"""Finished working, and its three forms: text, Markdown and HTML."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from assay._runtime.errors import AssayError
from assay._runtime.words import aligned, printable
from assay.io.text import Location
from assay.io.write import write_text
from assay.report.working.blocks import Block, Equation, Step, Table, Title

_WIDTH, _TABLE_WIDTH = 100, 120
_MARKUP = re.compile(r"[\\`*_\[\]<>|#~&$@]|(?<=www)\.|:(?=\S)|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)] )")
_FORMS = {".txt": "__str__", ".md": "to_markdown", ".html": "to_html"}


@dataclass(frozen=True, repr=False)
class Working:
    """Steps to read. It prints as text, and shows as HTML in a notebook."""

    blocks: tuple[Block, ...]

    @classmethod
    def of(cls, blocks: Iterable[Block]) -> "Working":
        """The working of some blocks, with each method's steps numbered."""
        kept, steps = [], 0
        for block in filter(None, blocks):
            steps = 0 if isinstance(block, Title) else steps + isinstance(block, Step)
            kept.append(Step(f"Step {steps}. {block.text}") if isinstance(block, Step) else block)
        return cls(tuple(kept))

    def __repr__(self) -> str:
        return "\n\n".join("\n".join(_text(group)) for group in self._groups())

    def to_markdown(self) -> str:
        """The working as Markdown, with tables as GitHub writes them."""
        return "\n\n".join("\n".join(_markdown(group)) for group in self._groups()) + "\n"

    def to_html(self) -> str:
        """The working as a page that stands alone."""
        return self._rendered("working.html")

    def save(self, path: Location) -> None:
        """Write the working as .txt, .md or .html, by the path's ending."""
        write_text(path, getattr(self, form_of(path))().rstrip("\n") + "\n")

    def _repr_html_(self) -> str:
        return self._rendered("working_steps.html")

    def _rendered(self, template: str) -> str:
        from assay.report.rendering import render

        titles = [block.text for block in self.blocks if isinstance(block, Title)]
        blocks = [(type(block).__name__, block) for block in self.blocks]
        return render(template, title=next(iter(titles), "Working"), blocks=blocks)

    def _groups(self) -> Iterator[list[Block]]:
        """Each block by itself, but equations that follow each other together."""
        for together, group in groupby(self.blocks, lambda block: isinstance(block, Equation)):
            blocks = list(group)
            yield from [blocks] if together else ([block] for block in blocks)


def form_of(path: Location) -> str:
    """The method that gives the form which a path asks for."""
    if (suffix := Path(path).suffix.lower()) not in _FORMS:
        raise AssayError(
            f"cannot tell a format from the name {Path(path).name}. End it in .md, .html or .txt."
        )
    return _FORMS[suffix]


def _text(group: list[Block]) -> list[str]:
    match block := group[0]:
        case Title():
            return [title := printable(block.text), "=" * min(len(title), _WIDTH)]
        case Step():
            return [printable(block.text)]
        case Table():
            lines = [*_panels(block), *filter(None, [block.rest])]
        case Equation():
            lines = _equations(group)
        case _:
            lines = textwrap.wrap(printable(block), _WIDTH, break_on_hyphens=False, break_long_words=False)
    return [f"  {line}".rstrip() for line in lines]


def _panels(table: Table) -> list[str]:
    """A table's lines. A wide one goes on below, with its first column again."""
    widths = [max(map(len, cells)) + 2 for cells in zip(table.names, *table.rows, strict=True)]
    panels, numbers, lines = [[0]], table.numbers, []
    for at in range(1, len(widths)):
        if len(panels[-1]) > 1 and sum(widths[one] for one in (*panels[-1], at)) > _TABLE_WIDTH:
            panels.append([0])
        panels[-1].append(at)
    for panel in panels:
        names, *rows = ([row[at] for at in panel] for row in (table.names, *table.rows))
        lines += ["", *aligned(names, rows, [place for place, at in enumerate(panel) if at in numbers])]
    return lines[1:]


def _equations(group: list[Block]) -> list[str]:
    """Each on one line if it fits, and otherwise with its signs under each other."""
    lines = []
    for first, *others in (list(map(printable, one.sides)) for one in group if isinstance(one, Equation)):
        margin = " " * (len(first) if len(first) < 30 else 3)
        whole = " = ".join([first, *others])
        if len(whole) <= _WIDTH or not others:
            lines.append(whole)
        else:
            for lead, side in zip([first, *[margin] * len(others)], others, strict=False):
                lines += _wrapped(side, f"{lead} = ", f"{margin}   ")
    return lines


def _wrapped(side: str, lead: str, margin: str) -> list[str]:
    """A side of an equation, broken only before a term of a sum or after a comma."""
    terms = re.split(r" (?=[+−] )|(?<=,) ", side)
    lines = [lead + terms[0]]
    for term in terms[1:]:
        if len(lines[-1]) + len(term) < _WIDTH:
            lines[-1] += f" {term}"
        else:
            lines.append(margin + term)
    return lines


def _markdown(group: list[Block]) -> list[str]:
    match block := group[0]:
        case Title():
            return [f"# {_escaped(block.text)}"]
        case Step():
            return [f"## {_escaped(block.text)}"]
        case Table():
            rule = ["--:" if at in block.numbers else ":--" for at in range(len(block.names))]
            names, *rows = (list(map(_escaped, row)) for row in (block.names, *block.rows))
            lines = [f"| {' | '.join(row)} |" for row in (names, rule, *rows)]
            return [*lines, "", block.rest] if block.rest else lines
        case Equation():
            # Nothing that a line holds can end an indented block of code.
            return [f"    {line}" for line in _equations(group)]
    return [_escaped(block)]


def _escaped(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))
