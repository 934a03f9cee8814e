"""Keeps and regroups partitions on a cluster's workers. Dask spills them, and makes lost ones again."""

import operator
import pickle
from typing import Any

import cloudpickle
import dask
import dask.bag

from assay.distributed.driver import _current_client, is_dask
from assay.distributed.parts import Parts, Step


def keep(parts: Parts[Any], label: str) -> tuple[list[Any], tuple[()]]:
    """The partitions, held by the workers."""
    return list((parts.driver.client or _current_client()).persist(_tasks(parts))), ()


def regroup(parts: Parts[dict[int, Any]], label: str) -> tuple[list[Any], tuple[Step]]:
    """The pieces of each number in one partition, by Dask's shuffle, and how to take them out of it."""
    pieces = dask.bag.from_delayed(_tasks(parts.map(_numbered)))
    return pieces.groupby(operator.itemgetter(0), shuffle="tasks").to_delayed(), (_unnumbered,)


def bundle(sources: list[Any]) -> Any:
    """Several sources as one."""
    return dask.delayed(list)(sources)


def _tasks(parts: Parts[Any]) -> list[Any]:
    make, calls = _as_bytes(parts.make), zip(parts.sources, *parts.more, strict=True)
    return [
        dask.delayed(operator.call)(make, *(one if is_dask(one) else _as_bytes(one) for one in call))
        for call in calls
    ]


def _as_bytes(value: Any) -> Any:
    """A value that only a worker unpacks, so that the scheduler does not need assay."""
    return dask.delayed(pickle.loads)(cloudpickle.dumps(value))


def _numbered(pieces: dict[int, Any]) -> list[tuple[int, Any]]:
    return list(pieces.items())


def _unnumbered(groups: list[tuple[int, list[tuple[int, Any]]]]) -> list[Any]:
    return [piece for _, group in groups for _, piece in group]
