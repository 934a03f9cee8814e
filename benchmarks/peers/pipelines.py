"""What a careful user of scikit-learn writes by hand for each model, on a pandas table."""

import warnings

from sklearn import ensemble, linear_model, neighbors, neural_network, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

warnings.simplefilter("ignore", ConvergenceWarning)


def encoded(estimator, sparse=False):
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    labels = OneHotEncoder(handle_unknown="ignore", sparse_output=sparse)
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (labels, make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(columns, estimator)


def scaled(estimator):
    return encoded(TransformedTargetRegressor(estimator, transformer=StandardScaler()))


def classifier(name, rows):
    """A model with probabilities. For an SVM they come from five more fits, as scikit-learn advises."""
    return {
        "bayes": encoded(GaussianNB()),
        "knn": encoded(neighbors.KNeighborsClassifier(n_jobs=-1)),
        "logistic": encoded(linear_model.LogisticRegression(max_iter=1000), sparse=True),
        "svm": encoded(CalibratedClassifierCV(svm.SVC(), ensemble=False)),
        "linear-svm": encoded(CalibratedClassifierCV(svm.LinearSVC(), ensemble=False), sparse=True),
        "mlp": encoded(neural_network.MLPClassifier(early_stopping=rows > 5000, random_state=0)),
        "forest": encoded(ensemble.RandomForestClassifier(n_jobs=-1, random_state=0)),
        "boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
    }[name]


def regressor(name, rows):
    return {
        "knn": encoded(neighbors.KNeighborsRegressor(n_jobs=-1)),
        "linear": encoded(linear_model.Ridge(), sparse=True),
        "svm": scaled(svm.SVR()),
        "linear-svm": scaled(svm.LinearSVR(loss="squared_epsilon_insensitive", dual=False)),
        "mlp": scaled(neural_network.MLPRegressor(early_stopping=rows > 5000, random_state=0)),
        "forest": encoded(ensemble.RandomForestRegressor(n_jobs=-1, random_state=0)),
        "boosting": ensemble.HistGradientBoostingRegressor(random_state=0),
    }[name]
