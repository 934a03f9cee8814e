"""What the two classifiers share: scikit-learn's protocol around the training loop."""

from importlib import import_module
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import entropy
from sklearn.utils.validation import check_array, check_is_fitted

from assay._estimator.labels import class_codes, target_name
from assay._estimator.supervised import Classifier
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount, check_choice, check_count
from assay._runtime.words import counted, listed, printable, quoted, rounded
from assay.data.notes import Change
from assay.data.table import Table
from assay.deep.cells import column_of, frame_of, is_table, matched
from assay.deep.extra import require_extra
from assay.deep.schedule import Inputs, Settings
from assay.io.later import Later
from assay.splits.folds import Fold, hold_out

ACTIVATIONS = ("relu", "leaky_relu", "gelu", "elu", "tanh", "logistic")
_FEWEST_HELD, _MOST_HELD = 10, 5000
_MOST_DEPTH, _MOST_WIDTH = 16, 1024


class Network(Classifier):
    """A subclass turns what it is given into `Inputs`, and names the `design_` of its layers.

    `weights_` are plain arrays, so a model is stored as data and opens on any device.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows that have a target."""
        training = _training()
        classes, codes = class_codes(y)
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.columns_ = ()
        inputs = self._inputs(X, fitted=False)
        if len(inputs) != len(codes):
            raise AssayError(f"X has {counted(len(inputs), 'row')}, and the target has {len(codes):,}.")
        if len(classes) < 2:
            raise AssayError("the target has only one class, so there is nothing to tell apart.")
        rows, target = np.flatnonzero(~np.isnan(codes)), np.nan_to_num(codes).astype(np.int64)
        design, generator = self._design() | self._layers(len(classes)), self._generator()
        settings, fold = self._settings(target[rows]), self._fold(rows, codes[rows], generator)
        self.weights_, history = training.train(design, inputs, target, fold, settings, generator)
        self.design_, self.classes_, self.target_name_, self.rows_ = (
            design,
            classes,
            target_name(y),
            len(rows),
        )
        self.loss_curve_, self.validation_loss_ = np.array(history.training), np.array(history.held_out)
        self.n_iter_, self.best_iter_ = len(history.training), history.best
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of `classes_`."""
        check_is_fitted(self)
        training, inputs = _training(), self._inputs(X, fitted=True)
        return np.asarray(
            training.probabilities(self.design_, self.weights_, inputs, self.device, self.n_jobs)
        )

    def to_polars(self) -> pl.DataFrame:
        """The loss after each pass, on the rows that were learned from and on any held out."""
        check_is_fitted(self)
        held = self.validation_loss_.tolist() or [None] * self.n_iter_
        return pl.DataFrame(
            {"epoch": np.arange(1, self.n_iter_ + 1), "loss": self.loss_curve_, "validation_loss": held},
            schema_overrides={"validation_loss": pl.Float64},
        )

    def inputs_from(self, table: Table) -> tuple[pl.DataFrame, list[Change]]:
        """The columns of a file that the network reads, as `assay apply` passes them."""
        if hasattr(self, "feature_names_in_"):
            later = Later.of(table, self.columns_)
            return later.frame, later.changes
        names = self.reads(table.frame)
        return table.frame[names], [
            Change(f"Read {listed(map(quoted, names), 3)}, as the model has no names.")
        ]

    def reads(self, frame: pl.DataFrame) -> list[str]:
        """The columns of a table that hold what this kind of network is for."""
        raise NotImplementedError

    def check_stored(self) -> None:
        """Raise ValueError unless a stored model's parts fit together."""
        sound = self.design_["depth"] <= _MOST_DEPTH and len(self.weights_["verdict.bias"]) == len(
            self.classes_
        )
        self._check_stored(sound=sound)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")

    def __str__(self) -> str:
        if not hasattr(self, "weights_"):
            return repr(self)
        weights = counted(sum(one.size for one in self.weights_.values()), "weight")
        title, layers = self._description()
        return "\n".join(map(printable, [title, f"{layers}: {weights}.", self._outcome()]))

    def _outcome(self) -> str:
        held = len(self.validation_loss_) > 0
        loss = rounded(float((self.validation_loss_ if held else self.loss_curve_)[self.best_iter_ - 1]))
        ending = (
            "the most that max_iter allows" if self.n_iter_ >= self.max_iter else "until it stopped gaining"
        )
        kept = (
            f"Kept pass {self.best_iter_}, with a held-out loss of" if held else "The training loss fell to"
        )
        return f"Trained for {counted(self.n_iter_, 'pass', 'passes')}, {ending}. {kept} {loss}."

    def _layers(self, classes: int) -> dict[str, Any]:
        depth, width = check_count("depth", self.depth), check_count("width", self.width)
        if depth > _MOST_DEPTH or width > _MOST_WIDTH:
            raise AssayError(f"depth can be at most {_MOST_DEPTH}, and width at most {_MOST_WIDTH:,}.")
        activation = check_choice("activation", self.activation, ACTIVATIONS)
        return {"classes": classes, "depth": depth, "width": width, "activation": activation}

    def _settings(self, target: Ints) -> Settings:
        for name in ("dropout", "validation_fraction"):
            if check_amount(name, getattr(self, name)) >= 1:
                raise AssayError(f"{name} must be a share below 1, not {getattr(self, name)!r}.")
        usual = int(np.clip(len(target) // 200, 32, 256))
        return Settings(
            check_amount("learning_rate_init", self.learning_rate_init),
            check_amount("weight_decay", self.weight_decay),
            float(self.dropout),
            usual if self.batch_size == "auto" else check_count("batch_size", self.batch_size, 2),
            check_count("max_iter", self.max_iter),
            check_count("n_iter_no_change", self.n_iter_no_change),
            check_amount("tol", self.tol),
            float(entropy(np.bincount(target))),
            self.device,
            self.n_jobs,
            bool(self.verbose),
        )

    def _fold(self, rows: Ints, codes: Floats, generator: np.random.Generator) -> Fold:
        """The rows to learn from, and those that tell when to stop. A class never gives up its only row."""
        share = min(self.validation_fraction, _MOST_HELD / len(rows))
        if not self.early_stopping or share * len(rows) < _FEWEST_HELD:
            return Fold(rows, rows[:0])
        held = hold_out(codes, np.arange(len(rows)), share, generator)[0]
        tested = held.test[np.isin(codes[held.test], codes[held.train])]
        return Fold(np.delete(rows, tested), rows[tested])

    def _array(self, X: Any, *, most_axes: int, dtype: Any, fitted: bool) -> NDArray[Any]:
        """An array that has passed scikit-learn's checks, whose messages its tools rely on."""
        try:
            array = check_array(X, dtype=dtype, ensure_all_finite=False, allow_nd=True)
        except ValueError as error:
            raise AssayError(str(error)) from None
        if array.ndim > most_axes or 0 in array.shape:
            raise AssayError(
                f"X has the shape {array.shape}. It needs 2 to {most_axes} axes, and none empty."
            )
        if not fitted and array.ndim == 2:
            self.n_features_in_ = array.shape[1]
        elif array.ndim == 2 and array.shape[1] != getattr(self, "n_features_in_", array.shape[1]):
            raise AssayError(
                f"X has {array.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return np.asarray(array)

    def _named(self, X: Any) -> Any:
        """`X`, unless it is an array with the columns of the fitted table: then that table, by position."""
        names = getattr(self, "feature_names_in_", ())
        if not (isinstance(X, np.ndarray) and X.shape[1:] == (len(names),) and len(names) > 1):
            return X
        frame = frame_of(X)
        frame.columns = list(names)
        return frame

    def _frame(self, X: Any, *, fitted: bool) -> pl.DataFrame:
        """A table. A later one is matched by name, if the first had names."""
        frame = frame_of(X)
        if not fitted and is_table(X):
            self._remember(frame, tuple(map(column_of, frame)))
        named = fitted and is_table(X) and hasattr(self, "feature_names_in_")
        return matched(frame, self.columns_) if named else frame

    def _inputs(self, X: Any, *, fitted: bool) -> Inputs:
        """The rows, encoded. Until the model is `fitted`, this also learns how."""
        raise NotImplementedError

    def _design(self) -> dict[str, Any]:
        raise NotImplementedError

    def _description(self) -> tuple[str, str]:
        """What the model learned from, and its layers."""
        raise NotImplementedError


def _training() -> Any:
    require_extra("a neural network")
    return import_module("assay.deep.training")
