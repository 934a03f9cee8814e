"""The manual's pages, and running their examples as they are printed."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# These would reach a cluster, a database or a model hub. Their features have tests of their own.
_REMOTE = re.compile(r"://|--scheduler|dask|--embed|TextEmbedder")
_COMMAND = re.compile(r"(?:\$ )?(?:echo (.*) \| )?assay (.*)")


class Command(NamedTuple):
    """The words after `assay`, its standard input, and the output that the page shows."""

    words: list[str]
    given: str
    shown: list[str]

    def check(self, status, output):
        """It must succeed, and print the lines shown, in order. `...` stands for anything."""
        assert status == 0, f"assay {shlex.join(self.words)}\n{output}"
        lines = iter(output.splitlines())
        for line in filter(str.strip, self.shown):
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert line == "..." or any(re.fullmatch(pattern, one) for one in lines), f"{line}\n{output}"


def examples(page):
    """A page's commands, and its blocks of Python as text, in order."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", PAGES[page].read_text("utf-8"), re.M | re.S):
        if language == "python":
            yield from [] if _REMOTE.search(block) else [block]
        else:
            yield from _commands(block)


def _commands(block):
    has_output = block.startswith("$ ")
    for part in re.split(r"\n(?=\$ )" if has_output else "\n", block):
        line, *shown = part.split("\n")
        if (found := _COMMAND.fullmatch(line)) and not _REMOTE.search(line):
            yield Command(shlex.split(found[2], comments=True), f"{found[1] or ''}\n", shown)
