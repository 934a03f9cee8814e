"""A picture of a tree, read from left to right. Of a big tree it shows the part that holds the most rows."""

import heapq
from collections import defaultdict
from itertools import accumulate
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import altair as alt

from assay._runtime.words import counted, printable, short
from assay.report.palette import INK

if TYPE_CHECKING:
    from assay.predict.tree.base import TreeModel
    from assay.predict.tree.outline import Line

_MOST_LEAVES, _MOST_DEPTH, _MOST_BRANCHES = 20, 6, 12
_LETTERS = 26
# In pixels.
_ROW, _LETTER, _MARGIN, _ENDING = 42, 5.6, 24, 230
_GREY = "#b4bcc6"

Children = dict[int, list["Line"]]


def tree_chart(model: "TreeModel") -> Any:
    """Each branch is as thick as its rows, and ends in a dot, which is hollow if the tree goes on."""
    lines = model.outline()
    children: Children = defaultdict(list)
    for line in lines[1:]:
        children[line.parent].append(line)
    marks = _marks(lines, _shown(lines[0], children), _leaves_under(lines))
    width, height = max(mark["x"] for mark in marks) + _ENDING, max(mark["y"] for mark in marks) + _ROW / 2
    base = alt.Chart(alt.InlineData(marks)).encode(
        x=alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, width], nice=False)),
        y=alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False)),
    )
    drawn, leaves = sum(mark["leaf"] for mark in marks), model.get_n_leaves()
    size = counted(leaves, "leaf", "leaves") + "; print the tree to see them all" * (drawn < leaves)
    title = alt.Title(printable(short(model.target_name_, 80)), subtitle=size, anchor="start")
    layers = [*_branches(base), *_endings(base, numeric=lines[0].decision.right is None)]
    return alt.layer(*layers, title=title, width=width, height=height, view=alt.ViewBackground(stroke=None))


def _shown(root: "Line", children: Children) -> Children:
    """The branches to draw under each node, opening the nodes with the most rows while there is room."""
    shown: Children = {}
    waiting, room = [(0.0, root.node)], _MOST_LEAVES - 1
    while waiting:
        _, node = heapq.heappop(waiting)
        largest = heapq.nlargest(_MOST_BRANCHES, children[node], key=lambda line: line.decision.rows)
        if largest and largest[0].depth <= _MOST_DEPTH and len(largest) - 1 <= room:
            shown[node], room = sorted(largest, key=lambda line: line.node), room - len(largest) + 1
            for line in largest:
                heapq.heappush(waiting, (-line.decision.rows, line.node))
    return shown


def _leaves_under(lines: list["Line"]) -> dict[int, int]:
    leaves: dict[int, int] = defaultdict(int)
    for line in reversed(lines):
        leaves[line.node] += line.leaf
        leaves[line.parent] += leaves[line.node]
    return leaves


def _marks(lines: list["Line"], shown: Children, leaves: dict[int, int]) -> list[dict[str, Any]]:
    """A record for each node that is drawn, with its place in pixels."""
    visible = {0, *(line.node for branches in shown.values() for line in branches)}
    lines = [line for line in lines if line.node in visible]
    labels = {line.node: _label(line) for line in lines}
    ends, heights = _ends_of_depths(lines, labels), _heights(lines, shown)
    return [
        {
            "x": ends[line.depth + 1],
            "start": ends[line.depth],
            "y": heights[line.node],
            "fork": heights.get(line.parent, heights[line.node]),
            "label": labels[line.node],
            "share": line.decision.rows / lines[0].decision.rows,
            "leaf": line.leaf,
            "prediction": line.decision.prediction if line.decision.right is None else line.decision.outcome,
            "ending": "" if line.node in shown else _ending(line, leaves[line.node]),
            "test": printable(str(line.test or "every row")),
        }
        for line in lines
    ]


def _label(line: "Line") -> list[str]:
    if line.test is None:
        return []
    return wrap(printable(str(line.test)), _LETTERS, max_lines=2, placeholder="…", break_on_hyphens=False)


def _ending(line: "Line", leaves: int) -> str:
    decision = line.decision
    return printable(f"{short(decision.outcome, 24)} ({decision.record})") + f", {leaves:,} leaves" * (
        leaves > 1
    )


def _ends_of_depths(lines: list["Line"], labels: dict[int, list[str]]) -> list[float]:
    """Where the branches of each depth start, and then where the last end: each fits its longest label."""
    letters = [0] * (max(line.depth for line in lines) + 1)
    for line in lines:
        letters[line.depth] = max(letters[line.depth], *map(len, labels[line.node]), 0)
    return list(accumulate((count * _LETTER + _MARGIN for count in letters), initial=0.0))


def _heights(lines: list["Line"], shown: Children) -> dict[int, float]:
    """A row for each end, and each fork midway between its first and last branch."""
    ends = (line.node for line in lines if line.node not in shown)
    heights = {node: float(row * _ROW) for row, node in enumerate(ends, 1)}
    for line in reversed(lines):
        if branches := shown.get(line.node):
            heights[line.node] = (heights[branches[0].node] + heights[branches[-1].node]) / 2
    return heights


def _branches(base: Any) -> list[Any]:
    thickness = alt.StrokeWidth("share:Q", scale=alt.Scale(domain=[0, 1], range=[1, 9]), legend=None)
    rule = base.mark_rule(color=_GREY, strokeCap="round").encode(strokeWidth=thickness)
    above = alt.ExprRef("7 - 12 * length(datum.label)")
    words = base.mark_text(align="left", baseline="bottom", dx=9, dy=above, lineHeight=12, color=INK)
    start = alt.X("start:Q", axis=None)
    return [
        rule.encode(x2="start"),
        rule.encode(x=start, y2="fork"),
        words.encode(x=start, text="label:N", tooltip="test:N"),
    ]


def _endings(base: Any, *, numeric: bool) -> list[Any]:
    ends = base.transform_filter("datum.ending != ''")
    scale = alt.Scale(scheme="viridis" if numeric else "tableau10")
    colour = alt.Color(f"prediction:{'Q' if numeric else 'N'}", scale=scale, legend=None)
    return [
        ends.mark_circle(size=170, opacity=1).encode(color=colour),
        ends.transform_filter("!datum.leaf").mark_circle(size=55, opacity=1, color="white"),
        ends.mark_text(align="left", dx=11, color=INK, fontWeight="bold").encode(text="ending:N"),
    ]
