"""RIPPER, naive Bayes, nearest neighbours, and scikit-learn's models with their encodings."""

TYPES = {
    "EitherTree": "predict.either_tree:EitherTree",
    "Ripper": "predict.ripper.model:Ripper",
    "NaiveBayes": "predict.bayes:NaiveBayes",
    "NaiveBayes.Counts": "predict.likelihoods:Counts",
    "NaiveBayes.Moments": "predict.likelihoods:Moments",
    "KNN": "predict.knn:KNN",
    "Space": "distance.space:Space",
    "Formula": "distance.formula:Formula",
    "Metric": "distance.metrics:Metric",
    "Dense": "_estimator.dense:Dense",
    "Dense.Measured": "_estimator.dense:Measured",
    "Dense.Indicators": "_estimator.dense:Indicators",
    "Dense.GapFlag": "_estimator.dense:GapFlag",
    "Linear": "predict.wrapped.linear:Linear",
    "Logistic": "predict.wrapped.linear:Logistic",
    "SVM": "predict.wrapped.svm:SVM",
    "MLP": "predict.wrapped.network:MLP",
    "Forest": "predict.wrapped.ensembles:Forest",
    "Boosting": "predict.wrapped.ensembles:Boosting",
    "Boosting.Categories": "predict.wrapped.ensembles:Categories",
}
