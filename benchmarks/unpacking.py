"""Plain copies of gzipped data, so that unpacking is no part of a timing."""

import gzip

from benchmarks.timing import WORK


def unpacked(path):
    if path.suffix != ".gz":
        return path
    (plain := WORK / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return plain
