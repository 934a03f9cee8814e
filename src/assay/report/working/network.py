"""One forward and one backward pass of a network. Both are scikit-learn's, made on copies of it."""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from sklearn.neural_network import MLPRegressor

from assay._runtime.arrays import Floats
from assay.conditions.condition import spell
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.examples import NEEDS_ROW, one_row, title_for
from assay.report.working.numerals import added, named, number, products, term

_RATE, _MOST_UNITS = 0.1, 6
# Each activation, and its slope in terms of its output.
_FUNCTIONS = {
    "relu": ("max(0, z)", "(1 if {a} > 0, else 0)"),
    "logistic": ("1 / (1 + exp(−z))", "{a} × (1 − {a})"),
    "tanh": ("tanh(z)", "(1 − {a}²)"),
    "identity": ("z", "1"),
    "softmax": ("exp(z) / Σ exp(z)", ""),
}


class _Layer(NamedTuple):
    """A layer's `units` with their sums and outputs, and the `sources` whose outputs are its `inputs`."""

    name: str
    function: str
    sources: list[str]
    inputs: Floats
    units: list[str]
    weights: Floats
    biases: Floats
    sums: Floats
    outputs: Floats


def network(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted MLP for one row."""
    given = one_row(model, ask)
    yield title_for("A neural network", model, ask, given)
    if given is None or not hasattr(model.estimator_, "coefs_"):
        yield "There was nothing to tell rows apart by, so there is no network." if given else NEEDS_ROW
        return
    inputs = model._inputs(model._encode(given.row))
    layers = _layers(model, inputs)
    yield Step("Encode the row: numbers are standardised, and labels become 0 or 1")
    yield ask.table(("input", "a"), zip(layers[0].sources, inputs[0], strict=True), noun="input")
    for layer in layers:
        yield from _forward(layer, ask)
    yield _answer(model, given.row, layers[-1].outputs)
    if (goal := _goal(model, given.target)) is None:
        yield "To see the backward pass, give the row's target too."
    else:
        yield from _backward(layers, _stepped(model.estimator_, inputs, goal), goal, ask)


def _layers(model: Any, inputs: Floats) -> list[_Layer]:
    net, layers = model.estimator_, []
    sources, below = list(map(named, model.encoding_.names)), inputs[0]
    for at, (weights, biases) in enumerate(zip(net.coefs_, net.intercepts_, strict=True)):
        if at < len(net.coefs_) - 1:
            prefix = f"h{at + 1}." if len(net.coefs_) > 2 else "h"
            name, function = f"hidden layer {at + 1}", net.activation
            units = [f"{prefix}{unit + 1}" for unit in range(len(biases))]
        else:
            name, function = "the output", net.out_activation_
            classes = getattr(net, "classes_", ())[-len(biases) :]
            units = [f"P({named(model.classes_.item(label))})" for label in classes] or ["output"]
        sums, outputs = (_through(net, at, inputs, ending) for ending in ("identity", function))
        layers.append(_Layer(name, function, sources, below, units, weights, biases, sums, outputs))
        sources, below = units, outputs
    return layers


def _through(net: Any, layer: int, inputs: Floats, function: str) -> Floats:
    """The outputs of one layer: the predictions of a network that ends there, with that function."""
    front = MLPRegressor(activation=net.activation)
    front.coefs_, front.intercepts_ = net.coefs_[: layer + 1], net.intercepts_[: layer + 1]
    front.n_layers_, front.out_activation_ = layer + 2, function
    return np.ravel(front.predict(inputs))


def _stepped(net: Any, inputs: Floats, goal: float) -> Any:
    """The network after a plain step of gradient descent on one row."""
    copy = deepcopy(net).set_params(solver="sgd", learning_rate_init=_RATE, momentum=0, alpha=0)
    copy.early_stopping, copy.best_loss_ = False, np.inf
    return copy.partial_fit(inputs, [goal])


def _goal(model: Any, target: Any) -> Any:
    """The target as the network takes it, if it is known."""
    if target is None or target != target:
        return None
    if not hasattr(model, "classes_"):
        return model._goal(target) if isinstance(target, int | float) else None
    return {spell(model.classes_.item(at)): at for at in model.estimator_.classes_}.get(spell(target))


def _forward(layer: _Layer, ask: Ask) -> Blocks:
    first, terms = layer.units[0], [layer.biases[0], *products(layer.weights[:, 0], layer.inputs)]
    yield Step(f"Forward, to {layer.name}")
    yield Equation(f"z of {first}", "bias + Σ w × a", added(terms), number(layer.sums[0]))
    yield Equation(f"a of {first}", _FUNCTIONS[layer.function][0], number(layer.outputs[0]))
    lines = {"bias": layer.biases, "z": layer.sums, "a": layer.outputs}
    yield from _by_unit(layer, "w", layer.weights, lines, ask)


def _by_unit(layer: _Layer, label: str, weights: Floats, below: dict[str, Floats], ask: Ask) -> Blocks:
    """A column for each of the first units, with its weights and then some other figures."""
    units, sources = ask.first(len(layer.units), _MOST_UNITS), ask.rows(len(layer.sources))
    lines = [(f"{label} from {layer.sources[at]}", *weights[at, :units]) for at in range(sources)]
    lines += [("…", *["…"] * units)] * (sources < len(layer.sources))
    lines += [(name, *values[:units]) for name, values in below.items()]
    yield Ask(most=len(lines)).table(("", *layer.units[:units]), lines)
    yield rest(len(layer.units) - units, "unit")


def _answer(model: Any, row: Any, outputs: Floats) -> Equation | str:
    prediction = model.predict(row).item(0)
    if hasattr(model, "classes_"):
        return f"The prediction is {named(prediction)}."
    working = f"{term(outputs[0])} × {term(model.target_scale_)} + {term(model.target_centre_)}"
    return Equation("prediction", "a × deviation + mean", working, number(prediction))


def _backward(layers: list[_Layer], stepped: Any, goal: Any, ask: Ask) -> Blocks:
    # A bias moves by the rate times its unit's error term.
    moves = zip(layers, stepped.intercepts_, strict=True)
    deltas = [((layer.biases - moved) / _RATE).round(13) for layer, moved in moves]
    for at, layer in reversed(list(enumerate(layers))):
        unit = int(np.abs(deltas[at][:_MOST_UNITS]).argmax())
        yield Step(f"Backward, to {layer.name}")
        if layer is layers[-1]:
            yield from _output_error(layer, unit, deltas[at][unit], stepped, goal)
        else:
            yield _hidden_error(layer, unit, deltas[at][unit], layers[at + 1].weights[unit], deltas[at + 1])
        yield _update(layer, unit, deltas[at][unit], stepped.coefs_[at])
        lines = {"new bias": stepped.intercepts_[at], "δ": deltas[at]}
        yield from _by_unit(layer, "new w", stepped.coefs_[at], lines, ask)
    yield f"That is one step at the rate {_RATE}, on a copy. Training takes many, by Adam, with a penalty."


def _output_error(layer: _Layer, unit: int, delta: float, stepped: Any, goal: Any) -> Blocks:
    if hasattr(stepped, "classes_"):
        loss, aim = "−ln P(the true class)", float(stepped.classes_[unit - len(layer.units)] == goal)
    else:
        loss, aim = "(a − target)² / 2", goal
    yield Equation("loss", loss, number(stepped.loss_))
    working = f"{term(layer.outputs[unit])} − {term(aim)}"
    yield Equation(f"δ of {layer.units[unit]}", "a − target", working, number(delta))


def _hidden_error(layer: _Layer, unit: int, delta: float, weights: Floats, deltas: Floats) -> Equation:
    slope = _FUNCTIONS[layer.function][1]
    formula = f"{slope.format(a='a')} × Σ w × δ of the next layer"
    working = f"{slope.format(a=term(layer.outputs[unit]))} × ({added(products(weights, deltas))})"
    return Equation(f"δ of {layer.units[unit]}", formula, working, number(delta))


def _update(layer: _Layer, unit: int, delta: float, moved: Floats) -> Equation:
    at = int(np.abs(layer.inputs[:_MOST_UNITS]).argmax())
    working = f"{term(layer.weights[at, unit])} − {_RATE} × {term(delta)} × {term(layer.inputs[at])}"
    name = f"new w from {layer.sources[at]} to {layer.units[unit]}"
    return Equation(name, "w − rate × δ × a", working, number(moved[at, unit]))
