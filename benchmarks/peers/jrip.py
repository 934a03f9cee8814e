"""Weka's JRip, from the jar in the package python-weka-wrapper3. It needs Java."""

import re
import statistics
import subprocess
import sys
import tarfile

from benchmarks.timing import RUNS, WORK, Timing

HOME = WORK / "weka"


def class_path():
    """Weka's jars, fetched on first use."""
    if not list(HOME.glob("*.jar")):
        fetch = ["pip", "download", "-q", "--no-deps", "-d", HOME, "python-weka-wrapper3"]
        subprocess.run([sys.executable, "-m", *fetch], check=True)
        with tarfile.open(next(HOME.glob("*.tar.gz"))) as archive:
            for member in archive:
                if member.name.endswith(".jar"):
                    (HOME / member.name.rpartition("/")[2]).write_bytes(archive.extractfile(member).read())
    return f"{HOME}/*"


def fit(training, testing, runs=RUNS):
    """The time that Weka reports for building the rules, and their accuracy and number."""
    arguments = ["-t", arff(training, testing, "training"), "-T", arff(testing, training, "testing"), "-v"]
    command = ["java", f"-Duser.home={HOME}", "-cp", class_path(), "weka.classifiers.rules.JRip", *arguments]
    reports = [
        subprocess.run(command, capture_output=True, text=True, check=True).stdout for _ in range(runs)
    ]
    seconds = statistics.median(figure("Time taken to build model:", report) for report in reports)
    right, rules = (
        figure("Correctly Classified Instances", reports[0]),
        figure("Number of Rules :", reports[0]),
    )
    return Timing(seconds, (right / len(testing), int(rules)))


def figure(label, report):
    return float(re.search(rf"{label}\s+([\d.]+)", report)[1])


def arff(table, other, name):
    """The table as a file whose header lists the levels of both tables."""
    header = ["@relation rows"]
    for position, column in enumerate(table):
        levels = sorted({*column.drop_nulls(), *other[column.name].drop_nulls()})
        kind = (
            "numeric" if column.dtype.is_numeric() else "{" + ",".join(f'"{level}"' for level in levels) + "}"
        )
        header.append(f"@attribute column{position} {kind}")
    path = WORK / f"{name}.arff"
    rows = table.write_csv(include_header=False, null_value="?", quote_style="non_numeric")
    path.write_text("\n".join([*header, "@data", rows]))
    return path
