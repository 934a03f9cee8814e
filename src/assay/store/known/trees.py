"""Trees, and the rules made from them."""

TYPES = {
    "Tree": "predict.tree.nodes:Tree",
    "DecisionTree": "predict.tree.classifier:DecisionTree",
    "RegressionTree": "predict.tree.regressor:RegressionTree",
}
