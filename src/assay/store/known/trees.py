"""Trees, and the rules made from them."""

TYPES = {
    "Tree": "predict.tree.nodes:Tree",
    "DecisionTree": "predict.tree.classifier:DecisionTree",
    "RegressionTree": "predict.tree.regressor:RegressionTree",
    "C45Rules": "predict.c45rules.estimator:C45Rules",
}
