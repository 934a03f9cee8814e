"""Lists written with brackets, arrows or labels, rewritten with one plain separator."""

import json
import re
from dataclasses import replace

from assay._runtime.errors import AssayError
from assay.data.notes import Change
from assay.io.dialect import NO_SEPARATOR
from assay.io.text import Text

LIST_ITEM = r""""(?:[^"\\]|\\.)*"|'[^']*'|[^,;|\s][^,;|]*"""
_INNERMOST = re.compile(r'[\[{]((?:"(?:[^"\\]|\\.)*+"|[^\[\]{}"])*+)[\]}]')
_ARROW = re.compile(r" *(?:->|=>|→) *| +> +")
_LABEL = re.compile(r"^\w*\d *: +", re.MULTILINE)
_HEAD_BYTES = 4096


def plainly_separated(text: Text) -> Text | None:
    """The text with `NO_SEPARATOR` between items, if it is in one of these notations."""
    head = text.data[:_HEAD_BYTES].decode(errors="ignore").strip().split("\n")
    whole = head[:-1] if len(text.data) > _HEAD_BYTES and len(head) > 1 else head
    lines = [line.strip() for line in whole if line.strip()]
    if not lines:
        return None
    if all(line[0] == "<" and line[-1] == ">" for line in lines):
        raise AssayError(f"{text.source} has sequences in angle brackets. Write each as: a -> a, b, c -> d")
    if (
        lines[0].startswith(("[[", '["'))
        or lines[0] == "["
        or all(line[0] in "[{" and line.rstrip(",")[-1] in "]}" for line in lines)
    ):
        return _rewritten(text, _from_brackets(text), "Read each bracketed list as a line.")
    labelled = len(lines) > 1 and all(map(_LABEL.match, lines))
    # A first line with commas and no arrow is the header of a table.
    has_header = "," in lines[0] and not _ARROW.search(lines[0])
    arrows = 2 * sum(bool(_ARROW.search(line)) for line in lines) >= len(lines) and not has_header
    if not (labelled or arrows):
        return None
    plain = _LABEL.sub("", text.data.decode()) if labelled else text.data.decode()
    if arrows:
        # These are SPMF's marks for the end of an event and of a sequence.
        plain = re.sub(r"(?m)(?<=\S) *$", ",-1,-2", _ARROW.sub(",-1,", plain))
    separated = re.sub(",|;" if re.search(",|;", plain) else " ", NO_SEPARATOR, plain)
    return _rewritten(text, separated, "Left out the label that starts each line." if labelled else "")


def _from_brackets(text: Text) -> str:
    document = text.data.decode()
    if len(re.findall(r"(?m)^\[ *\[.*\] *\]$", document)) > 1:
        raise AssayError(f"{text.source} has lists within lists on each line. Write each as: a, b -> c")
    lists = (re.findall(LIST_ITEM, inside) for inside in _INNERMOST.findall(document))
    return "\n".join(NO_SEPARATOR.join(map(_unquoted, items)) for items in lists)


def _unquoted(item: str) -> str:
    if item[0] == '"' and "\\" in item:
        try:
            return " ".join(str(json.loads(item, strict=False)).split("\n"))
        except ValueError:
            return item[1:-1]
    return item[1:-1] if len(item) > 1 and item[0] == item[-1] in "\"'" else " ".join(item.split())


def _rewritten(text: Text, plain: str, note: str) -> Text:
    return replace(text, data=plain.encode(), changes=(*text.changes, *[Change(note)] * bool(note)))
