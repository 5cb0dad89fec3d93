"""The one layout in which every predictor's cells are stored."""

import numpy as np
import pyarrow as pa

from anes_platform.evaluation.sample import Floats, Ints
from anes_platform.pipeline.plan import Arm, Plan
from anes_platform.pipeline.samples import TopicSample


def list_column(matrix: Floats) -> pa.Array:
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, matrix.ravel())


def matrix(column: pa.ChunkedArray) -> Floats:
    return column.combine_chunks().flatten().to_numpy().reshape(len(column), -1)


def write_predictions(
    plan: Plan,
    arm: Arm,
    sample: TopicSample,
    probabilities: Floats,
    predicted: Ints,
    option_mass: Floats | None = None,
) -> None:
    """Stored options count from 1, as they do in the prompt."""
    size = len(predicted)
    columns = {
        name: pa.repeat(pa.scalar(v, pa.string()), size) for name, v in arm._asdict().items()
    }
    columns |= {
        "respondent_id": sample.ids,
        "fold": sample.fold,
        "actual": sample.actual + 1,
        "predicted": predicted + 1,
        "probabilities": list_column(probabilities),
        "option_mass": pa.nulls(size, pa.float64()) if option_mass is None else option_mass,
    }
    key = plan.predictions_key(arm)
    assert key, "predictions come after their variables are chosen"
    plan.store.write(key, pa.table(columns))


def read_predictions(plan: Plan, arm: Arm) -> tuple[Floats, Ints]:
    """The scored respondents' probabilities and answers. Baselines hold the whole sample's."""
    table = plan.store.read(plan.predictions_key(arm), ["probabilities", "predicted"])
    sample = plan.samples.topics[arm.topic]
    if len(table) == len(sample.rows):
        table = table.filter(sample.is_scored)
    return matrix(table["probabilities"]), table["predicted"].to_numpy() - 1
