"""`assay learn`."""

import json
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import quoted
from assay.cli.embedding import Embed, Embedder, embedded
from assay.cli.options import (
    AsIs,
    Files,
    Ignore,
    Json,
    Keep,
    Memory,
    Positive,
    Protected,
    Reading,
    Scheduler,
    Seed,
    assignments,
    reads_tables,
)
from assay.cli.outputs import OTHERS, save_all, write_other
from assay.cli.sampled import sampled_table
from assay.cli.terminal import heading, lines, note, notes, say
from assay.cli.working import Work, shows_work

if TYPE_CHECKING:
    from assay.discover.learning import Learning

CHARTS = (
    "model",
    "roc",
    "precision-recall",
    "lift",
    "confusion",
    "predictions",
    "comparison",
    "learning",
    "complexity",
)
_MOST_LINES, _MOST_CLASSES = 120, 12


@reads_tables
@shows_work
def learn(
    files: Files,
    target: Annotated[str, Option(metavar="COL", help="The column to predict.")],
    model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="tree, rules, ripper, bayes, knn, linear, logistic, svm, linear-svm, poly-svm, mlp, forest, "
            "boosting or blend; all, to compare those and keep the best; or the networks cnn and rnn. "
            "By default tree, or with --embed logistic or linear.",
        ),
    ] = None,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the model (.assay), a report (.html), .json, or a chart (.png or .svg). Repeatable.",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter of the model. Repeatable.")
    ] = None,
    folds: Annotated[int, Option(metavar="K", help="The number of folds to validate on.")] = 5,
    holdout: Annotated[
        float | None, Option(metavar="SHARE", help="Validate once, on this share of the rows.")
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COL", help="Never split the rows that share a value of this column.")
    ] = None,
    time: Annotated[
        str | None,
        Option(metavar="COL", help="Validate on later rows only; in an event log, order the events."),
    ] = None,
    id: Annotated[str | None, Option(metavar="COL", help="For rnn, in a log: whose event a row is.")] = None,
    item: Annotated[str | None, Option(metavar="COL", help="For rnn, in a log: what happened.")] = None,
    chart: Annotated[str | None, Option(metavar="NAME", help=f"{', '.join(CHARTS)}.")] = None,
    positive: Positive = None,
    embed: Embed = None,
    embedder: Embedder = None,
    ignore: Ignore = None,
    keep: Keep = None,
    as_is: AsIs = None,
    protected: Protected = None,
    seed: Seed = 0,
    as_json: Json = False,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
    work: Work,
) -> None:
    """Fit a model, score it on unseen rows, print it and save it."""
    outputs, parameters = output or [], _parameters(settings)
    _check_outputs(outputs, chart)
    with sampled_table(files, reading, memory, scheduler, seed) as (table, whole):
        from assay.discover import learning
        from assay.evaluate.plans import Plan
        from assay.io.write import json_text, refuse_overwriting
        from assay.predict import catalogue
        from assay.quality.profile import Profile

        refuse_overwriting(outputs, table.paths)
        name = model and check_choice(
            "model", model.lower(), [*catalogue.names(), *catalogue.NETWORKS, learning.ALL]
        )
        if (id or item) and name != "rnn":
            raise AssayError("--id and --item describe an event log, which only --model rnn reads.")
        if embed and name in catalogue.NETWORKS:
            raise AssayError(f"--embed does not go with --model {name}, which reads the cells themselves.")
        if whole and (id or item):
            raise AssayError(
                "a sample of an event log would break up its sequences. Give more --memory, or use --where."
            )
        request = learning.Request(name, parameters, Plan(folds, holdout, seed), group, time, id, item)
        searched = embedded(
            table.searching(keep or []),
            embed,
            embedder,
            [target, group, time, *(ignore or ()), *(protected or ())],
        )
        profile = Profile.of(searched, as_is or (), reading["n_jobs"])
        learner = import_module("assay.discover.networks") if name in catalogue.NETWORKS else learning
        result = learner.learn(
            profile,
            target,
            request,
            positive=positive,
            ignore=ignore or (),
            keep=keep or (),
            protected=protected or (),
        )
        aside = (one.text for one in result.set_aside if one.column not in (ignore or ()))
        notes([*result.changes, *aside, *(text for _, text in result.skipped)], table.problems)
        work.show(result)
        if whole:
            result = import_module("assay.discover.all_rows").learned_from(whole, result)
    if not as_json:
        _summarise(result, chart)
    save_all(outputs, lambda path, scratch: _write(result, chart, path, scratch))
    if as_json:
        print(json_text(result.to_dict()), end="")
    elif all(path.suffix.lower() in OTHERS for path in outputs):
        note("the model is not saved; -o model.assay saves it for assay apply.")


def _parameters(settings: list[str] | None) -> dict[str, Any]:
    """Numbers, true, false, none and lists as such; anything else as text."""

    def value(text: str) -> Any:
        try:
            return json.loads({"none": "null"}.get(text.lower(), text.lower()))
        except ValueError:
            return text

    return {name: value(text) for name, text in assignments("--set", "max_depth=3", settings).items()}


def _check_outputs(outputs: list[Path], chart: str | None) -> None:
    from assay.io.text import suffix_of
    from assay.io.write import TABLE_SUFFIXES

    for path in outputs:
        if suffix_of(path) in TABLE_SUFFIXES:
            raise AssayError(
                f"{path.name} would be a table. Save the model as model.assay, then use assay apply."
            )
    drawn = any(path.suffix.lower() in (".png", ".svg", ".html") for path in outputs)
    if chart and check_choice("chart", chart, CHARTS) not in ("learning", "complexity") and not drawn:
        raise AssayError("--chart chooses the picture to write, so it needs -o FILE.png or -o FILE.svg.")


def _write(result: "Learning", chart: str | None, path: Path, scratch: Path) -> None:
    if path.suffix.lower() not in OTHERS:
        from assay.store.archive import write_archive

        return write_archive(result.model, scratch)

    def report() -> Any:
        return import_module("assay.report.learning")

    return write_other(
        path, scratch, result, lambda: report().page(result, chart), lambda: report().chart(result, chart)
    )


def _summarise(result: "Learning", chart: str | None) -> None:
    validation = result.validation
    say(result.answer, bold=True)
    if result.comparison:
        heading(result.comparison.answer)
        lines(result.comparison.lines())
    printed = str(result.model).split("\n")
    say()
    lines(printed[:_MOST_LINES])
    if len(printed) > _MOST_LINES:
        say(f"and {len(printed) - _MOST_LINES:,} more lines, which --json and -o report.html give")
    heading(
        validation.overview
        + " Each part of them gets the model that won on the others." * bool(result.comparison)
    )
    lines(validation.lines())
    if validation.training_score is not None:
        score = validation.headline
        say(
            "On the rows that it learned from, "
            f"{score.title} is {score.spell(validation.training_score)}, which is optimistic."
        )
    if (
        (counts := validation.confusion)
        and counts.positive is not None
        and not counts.matrix[:, counts.positive].any()
    ):
        name = quoted(counts.names[counts.positive])
        say(f"It never finds {name} the likelier class. Rank rows by their probability of it instead.")
    if counts and len(counts.classes) <= _MOST_CLASSES:
        say()
        lines(counts.lines())
    if chart in ("learning", "complexity"):
        say()
        lines(repr(result.curve(chart)).split("\n"))
    if result.bias:
        heading("Bias")
        lines(result.bias.lines())
    for question in result.questions:
        heading(question.text)
