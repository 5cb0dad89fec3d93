"""Cells as Dagster partitions, and sets of cells as the ranges that runs cover."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby

import dagster as dg

from anes_platform.study import Cell, Study


class CellPartitions(dg.MultiPartitionsDefinition):
    def get_tags_for_partition_key(self, partition_key: str) -> Mapping[str, str]:
        # A job's backfill copies its first cell's per-dimension tags to every run, where they
        # override the run's range: each run would compute that one cell and report success.
        return {"dagster/partition": partition_key}


def partitions_of(cells: Iterable[Cell]) -> CellPartitions:
    topics, pools = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    axes = {"topic": topics, "pool": pools}
    return CellPartitions({axis: dg.StaticPartitionsDefinition(axes[axis]) for axis in axes})


def partition_key(cell: Cell) -> str:
    return dg.MultiPartitionKey(cell._asdict())


def cells_of(study: Study, keys: Collection[str]) -> list[Cell]:
    """The cells with these keys, less any that have left the study since the run was queued."""
    return [cell for cell in study.cells() if partition_key(cell) in keys]


def range_tags(rectangle: Sequence[Cell]) -> dict[str, str]:
    return {
        "dagster/asset_partition_range_start": str(partition_key(rectangle[0])),
        "dagster/asset_partition_range_end": str(partition_key(rectangle[-1])),
    }


def rectangles(study: Study, cells: Collection[Cell], by_pool: bool = False) -> list[list[Cell]]:
    """Ranges that cover exactly `cells`, each within one pool if `by_pool`."""

    def stretches(pool: str) -> list[list[str]]:
        parts = groupby(study.topics, lambda topic: Cell(topic, pool) in cells)
        return [list(topics) for is_wanted, topics in parts if is_wanted]

    found = []
    for _, alike in groupby(study.pools, None if by_pool else stretches):
        pools = list(alike)
        found += [study.cells(topics, pools) for topics in stretches(pools[0])]
    return found
