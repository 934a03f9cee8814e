"""Columns that carry so much of a score that someone should confirm they are known in time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.words import quoted, score
from assay.data import Matrix
from assay.data.notes import option
from assay.discover.examples import Examples
from assay.evaluate.comparison import p_of_gap
from assay.evaluate.scores import values_of
from assay.evaluate.validation import Validation

_CANDIDATES, _ROWS = 3, 2000
# Without a questioned column the score falls by the first figure, or by the second if errors then double.
_LARGE_FALL, _LEAST_FALL = 0.1, 0.05

Predictor = Callable[[Matrix], tuple[Floats, Floats | None]]


@dataclass(frozen=True)
class Question:
    """A column to ask about, and the model's score with it and without."""

    column: str
    text: str
    score_with: float
    score_without: float


def find_questions(
    examples: Examples,
    validation: Validation,
    strongest: list[str],
    first_fold: Predictor,
    validators: Sequence[Callable[[Examples], Validation]],
) -> list[Question]:
    """Ask about each of the `strongest` columns that the score cannot do without.

    Shuffling a column among unseen rows costs a model more than learning without it does, and takes no
    refit. So only a column whose shuffling costs enough is refitted without, by each of `validators`
    in turn, until one does well enough without it.
    """
    whole = validation.headline
    if len(examples.matrix.columns) < 2 or not whole.beats_baseline:
        return []
    least = min(_LARGE_FALL, max(_LEAST_FALL, 1 - whole.value))
    falls = _shuffled_falls(examples, validation, strongest[:_CANDIDATES], first_fold)
    questions = []
    for column in (name for name, fall in falls.items() if fall >= least):
        fewer, scores = examples.only(examples.matrix.positions.keys() - {column}), []
        for validate in validators:
            scores.append(validate(fewer).headline)
            if whole.value - scores[-1].value < least:
                break
        rest = max(scores, key=float)
        if whole.value - rest.value >= least and p_of_gap(whole, rest) < 0.05:
            text = (
                f"Is {quoted(column)} known before {quoted(examples.name)} is? The model's {whole.title} is "
                f"{score(whole.value)} with it and {score(rest.value)} without. If it is not, "
                "leave it out with "
                f"{option('--ignore', column)}."
            )
            questions.append(Question(column, text, whole.value, rest.value))
    return sorted(questions, key=lambda question: question.score_without)


def _shuffled_falls(
    examples: Examples, validation: Validation, columns: list[str], first_fold: Predictor
) -> dict[str, float]:
    held, generator = validation.held_out, np.random.default_rng(0)
    places = generator.permutation(np.flatnonzero(held.folds == 0))[:_ROWS]
    unseen = examples.matrix.take(held.rows[places])
    sample = held.take(places)

    def scored(column: str | None) -> float:
        values = unseen.values.copy()
        if column is not None:
            generator.shuffle(values[unseen.positions[column]])
        predicted, ranking = first_fold(Matrix(unseen.columns, values))
        return values_of(replace(sample, predicted=predicted, ranking=ranking)).get(validation.metric, 0.0)

    intact = scored(None)
    return {column: intact - scored(column) for column in columns}
