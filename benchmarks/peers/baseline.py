"""What an analyst writes with pandas, scikit-learn and mlxtend. Usage: baseline.py FILE TARGET"""

import json
import sys

import pandas as pd
from mlxtend.frequent_patterns import apriori
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import silhouette_score
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

table = pd.read_csv(sys.argv[1], na_values=[" "])
table.describe(include="all")
outcome = table.pop(sys.argv[2])
table = table.drop(columns=table.columns[0])
numbers = table.select_dtypes("number")
items = pd.get_dummies(table.drop(columns=numbers.columns))
features = pd.concat([numbers.fillna(numbers.median()), items], axis=1).astype("float32")

cross_val_score(DecisionTreeClassifier(max_depth=5), features, outcome, cv=5, scoring="roc_auc", n_jobs=-1)
scaled = StandardScaler().fit_transform(features)
for k in range(2, 9):
    labels = KMeans(k, random_state=0).fit_predict(scaled)
    silhouette_score(scaled, labels, sample_size=5000, random_state=0)
IsolationForest(random_state=0, n_jobs=-1).fit(features).score_samples(features)
apriori(items, min_support=0.05, max_len=3, low_memory=True)

print(json.dumps({"rows": len(table), "rate": outcome.value_counts(normalize=True).min()}))
