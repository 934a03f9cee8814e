"""Splink and recordlinkage on a FEBRL file, each configured by hand.

Run as `python linkage.py PEER FILE [RUNS]`. Prints the median seconds from file to groups, and each
row's group.
"""

import json
import logging
import statistics
import sys
import time

import pandas as pd

TEXTS = ["given_name", "surname", "address_1", "address_2", "suburb"]
CODES = ["date_of_birth", "soc_sec_id", "postcode"]
BLOCKS = [["soc_sec_id"], ["date_of_birth"], ["given_name", "surname"], ["postcode"], ["address_1"]]
# The quickest setting found in which recordlinkage reaches F1 0.999.
FEWEST_BLOCKS, AGREEMENTS = ["soc_sec_id", "date_of_birth", "postcode"], 3


def read(path):
    return pd.read_csv(path, dtype=str, skipinitialspace=True).drop(columns="rec_id")


def with_recordlinkage():
    import recordlinkage
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    def groups(path):
        people, index, compare = read(path), recordlinkage.Index(), recordlinkage.Compare()
        for block in FEWEST_BLOCKS:
            index.block(block)
        for name in TEXTS:
            compare.string(name, name, method="jarowinkler", threshold=0.85)
        for name in CODES:
            compare.exact(name, name)
        features = compare.compute(index.index(people), people)
        links = features.index[features.sum(axis=1) >= AGREEMENTS].to_frame().to_numpy().T
        graph = coo_array(([1] * links.shape[1], tuple(links)), shape=(len(people),) * 2)
        return connected_components(graph, directed=False)[1].tolist()

    return groups


def with_splink():
    import splink.comparison_library as library
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    def groups(path):
        settings = SettingsCreator(
            link_type="dedupe_only",
            blocking_rules_to_generate_predictions=[block_on(*block) for block in BLOCKS],
            comparisons=[
                *(library.JaroWinklerAtThresholds(name, [0.88]) for name in TEXTS),
                *(library.DamerauLevenshteinAtThresholds(name, [1]) for name in CODES),
            ],
        )
        people = DuckDBAPI().register(read(path).reset_index(names="unique_id"))
        linker = Linker(people, settings)
        logging.getLogger("splink").setLevel(logging.ERROR)
        linker.training.estimate_probability_two_random_records_match([block_on("soc_sec_id")], recall=0.8)
        linker.training.estimate_u_using_random_sampling(max_pairs=2e5)
        for name in ("date_of_birth", "soc_sec_id"):
            linker.training.estimate_parameters_using_expectation_maximisation(block_on(name))
        pairs = linker.inference.predict(threshold_match_probability=0.5)
        clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.5)
        return clusters.as_pandas_dataframe().sort_values("unique_id")["cluster_id"].tolist()

    return groups


if __name__ == "__main__":
    find_groups = {"recordlinkage": with_recordlinkage, "Splink": with_splink}[sys.argv[1]]()
    seconds = []
    for _ in range(int(sys.argv[3]) if len(sys.argv) > 3 else 1):
        started = time.perf_counter()
        found = find_groups(sys.argv[2])
        seconds.append(time.perf_counter() - started)
    print(json.dumps({"seconds": statistics.median(seconds), "groups": found}))
