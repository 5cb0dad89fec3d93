import random

import dagster as dg

from anes_platform.defs.partitions import partition_key, partitions_of, range_tags, rectangles
from anes_platform.study import Study
from tests.harness import make_study


def test_rectangles_cover_exactly_the_cells(tmp_path):
    study = Study.open(make_study(tmp_path, topics=None, pools=None))
    partitions = partitions_of(study.cells())
    for seed in range(30):
        generator = random.Random(seed)
        cells = generator.sample(study.cells(), generator.choice([1, 5, 35, 68, 70]))
        ranges = [range_tags(each).values() for each in rectangles(study, cells, seed % 2)]
        keys = [
            k
            for ends in ranges
            for k in partitions.get_partition_keys_in_range(dg.PartitionKeyRange(*ends))
        ]
        assert sorted(keys) == sorted(map(partition_key, cells))
    assert len(rectangles(study, study.cells())) == 1
