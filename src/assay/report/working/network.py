"""One forward and one backward pass of a network. Both are scikit-learn's, made on copies of it."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.neural_network import MLPRegressor

from assay._runtime.arrays import Floats
from assay.conditions.condition import spell
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.examples import NEEDS_ROW, one_row
from assay.report.working.numerals import added, named, number, term

_RATE, _MOST_UNITS = 0.1, 6
# Each activation, and its slope in terms of the output a.
_FUNCTIONS = {
    "relu": ("max(0, z)", "1 if a > 0, else 0"),
    "logistic": ("1 / (1 + exp(−z))", "a × (1 − a)"),
    "tanh": ("tanh(z)", "1 − a²"),
    "identity": ("z", "1"),
    "softmax": ("exp(z) / Σ exp(z)", ""),
}


def network(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted MLP for one row."""
    given, net = one_row(model, ask), model.estimator_
    yield Title(
        f"A neural network for {named(model.target_name_)}"
        + f", on row {ask.number_of(ask.row - 1)}" * bool(given)
    )
    if given is None or not hasattr(net, "coefs_"):
        yield (
            NEEDS_ROW if given is None else "There was nothing to tell rows apart by, so there is no network."
        )
        return
    inputs, units = model._inputs(model._encode(given[0])), _units(model)
    yield Step("Encode the row: numbers are standardised, and labels become 0 or 1")
    yield ask.table(("input", "a"), zip(units[0], inputs[0], strict=True), len(units[0]), "input")
    outputs = [inputs[0]]
    for layer in range(len(net.coefs_)):
        function = net.out_activation_ if layer == len(net.coefs_) - 1 else net.activation
        sums, values = (_through(net, layer, inputs, name) for name in ("identity", function))
        yield Step(f"Forward, to {_layer_name(net, layer)}")
        yield from _forward(net, layer, outputs[-1], sums, values, function, units, ask)
        outputs.append(values)
    yield from _answer(model, given[0], outputs[-1])
    if (goal := _goal(model, given[1])) is None:
        yield "To see the backward pass, give the row's target too: assay.show_work(model, X, y)."
    else:
        yield from _backward(net, _stepped(net, inputs, goal), outputs, goal, units, ask)


def _units(model: Any) -> list[list[str]]:
    """The names of the units of each layer, from the inputs on."""
    sizes, seen = (
        [len(biases) for biases in model.estimator_.intercepts_],
        getattr(model.estimator_, "classes_", None),
    )
    hidden = [
        [f"h{f'{layer + 1}.' * (len(sizes) > 2)}{at + 1}" for at in range(size)]
        for layer, size in enumerate(sizes[:-1])
    ]
    outputs = (
        ["output"] if seen is None else [f"P({named(model.classes_.item(at))})" for at in seen[-sizes[-1] :]]
    )
    return [list(map(named, model.encoding_.names)), *hidden, outputs]


def _layer_name(net: Any, layer: int) -> str:
    return "the output" if layer == len(net.coefs_) - 1 else f"hidden layer {layer + 1}"


def _through(net: Any, layer: int, inputs: Floats, function: str) -> Floats:
    """The outputs of one layer: the predictions of a network that ends there, with that function."""
    front = MLPRegressor(activation=net.activation)
    front.coefs_, front.intercepts_ = net.coefs_[: layer + 1], net.intercepts_[: layer + 1]
    front.n_layers_, front.out_activation_ = layer + 2, function
    return np.ravel(front.predict(inputs))


def _stepped(net: Any, inputs: Floats, goal: float) -> Any:
    """The network after a plain step of gradient descent on one row."""
    copy = deepcopy(net).set_params(
        solver="sgd", learning_rate_init=_RATE, momentum=0, alpha=0, early_stopping=False
    )
    copy.best_loss_ = np.inf
    return copy.partial_fit(inputs, [goal])


def _goal(model: Any, target: Any) -> Any:
    """The target as the network takes it, if it is known."""
    if target is None or target != target:
        return None
    if not hasattr(model, "classes_"):
        return model._goal(float(target))
    return next(
        (at for at in model.estimator_.classes_ if spell(model.classes_.item(at)) == spell(target)), None
    )


def _forward(
    net: Any,
    layer: int,
    below: Floats,
    sums: Floats,
    values: Floats,
    function: str,
    units: list[list[str]],
    ask: Ask,
) -> Blocks:
    weights, biases, names = net.coefs_[layer], net.intercepts_[layer], units[layer + 1]
    inputs, shown = ask.first(len(below), _MOST_UNITS), ask.first(len(names), _MOST_UNITS)
    products = [f"{term(weight)} × {term(value)}" for weight, value in zip(weights[:, 0], below, strict=True)]
    yield Equation(f"z of {names[0]}", "bias + Σ w × a", added([biases[0], *products]), number(sums[0]))
    yield Equation(f"a of {names[0]}", _FUNCTIONS[function][0], number(values[0]))
    lines = ((names[at], biases[at], *weights[:inputs, at], sums[at], values[at]) for at in range(shown))
    yield Ask(most=shown).table(
        ("unit", "bias", *(f"w from {name}" for name in units[layer][:inputs]), "z", "a"),
        lines,
        len(names),
        "unit",
    )
    yield rest(len(below) - inputs, "weight").replace(".", " for each unit.")


def _answer(model: Any, row: Any, outputs: Floats) -> Blocks:
    prediction = model.predict(row).item(0)
    if hasattr(model, "classes_"):
        yield f"The prediction is {named(prediction)}."
    else:
        working = f"{term(outputs[0])} × {term(model.target_scale_)} + {term(model.target_centre_)}"
        yield Equation("prediction", "a × deviation + mean", working, number(prediction))


def _backward(
    net: Any, stepped: Any, outputs: list[Floats], goal: Any, units: list[list[str]], ask: Ask
) -> Blocks:
    # A bias moves by the rate times its unit's error term.
    deltas = [
        ((old - new) / _RATE).round(13) for old, new in zip(net.intercepts_, stepped.intercepts_, strict=True)
    ]
    last, classes = len(deltas) - 1, getattr(net, "classes_", None)
    for layer in range(last, -1, -1):
        names, delta, a = units[layer + 1], deltas[layer], outputs[layer + 1]
        at = int(np.abs(delta[: ask.first(len(names), _MOST_UNITS)]).argmax())
        yield Step(f"Backward, to {_layer_name(net, layer)}")
        if layer == last:
            aim = goal if classes is None else float(classes[at - len(names)] == goal)
            yield Equation(
                "loss",
                "(a − target)² / 2" if classes is None else "−ln P(the true class)",
                number(stepped.loss_),
            )
            yield Equation(
                f"δ of {names[at]}", "a − target", f"{term(a[at])} − {term(aim)}", number(delta[at])
            )
        else:
            pairs = zip(net.coefs_[layer + 1][at], deltas[layer + 1], strict=True)
            yield Equation("slope", _FUNCTIONS[net.activation][1])
            working = f"slope at {number(a[at])} × ({added([f'{term(w)} × {term(d)}' for w, d in pairs])})"
            yield Equation(
                f"δ of {names[at]}", "slope × Σ w × δ of the next layer", working, number(delta[at])
            )
        working = (
            f"{term(net.coefs_[layer][0, at])} − {_RATE} × {term(delta[at])} × {term(outputs[layer][0])}"
        )
        yield Equation(
            f"new w from {units[layer][0]}", "w − rate × δ × a", working, number(stepped.coefs_[layer][0, at])
        )
        inputs, shown = ask.first(len(units[layer]), _MOST_UNITS), ask.first(len(names), _MOST_UNITS)
        lines = (
            (names[at], delta[at], stepped.intercepts_[layer][at], *stepped.coefs_[layer][:inputs, at])
            for at in range(shown)
        )
        yield Ask(most=shown).table(
            ("unit", "δ", "new bias", *(f"new w from {name}" for name in units[layer][:inputs])),
            lines,
            len(names),
            "unit",
        )
    yield f"That is one step at the rate {_RATE}, on a copy. Training takes many, by Adam, with a penalty on the weights."
