"""optbinning's MDL cuts, and the median time of five fits. Usage: optbinning_cuts.py VALUES.npy"""

import json
import statistics
import sys
import time

import numpy as np
from optbinning import MDLP

values, classes = np.load(sys.argv[1])
seconds = []
for _ in range(5):
    started = time.perf_counter()
    cuts = MDLP().fit(values, classes.astype(int)).splits
    seconds.append(time.perf_counter() - started)
print(json.dumps({"seconds": statistics.median(seconds), "cuts": cuts.tolist()}))
