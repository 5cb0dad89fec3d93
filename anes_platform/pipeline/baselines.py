"""Predictions of the forest and the other baselines."""

from collections.abc import Iterable, Sequence

from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from anes_platform.baselines import naive
from anes_platform.evaluation.readouts import draw, mode
from anes_platform.pipeline.plan import Arm, Plan
from anes_platform.pipeline.predictions import write_predictions
from anes_platform.study import Cell

NAIVE = {"marginal": naive.marginal, "constant": naive.constant, "random": naive.uniform}
# Starting processes costs about as much as fitting this many rows of cells.
ROWS_WORTH_PROCESSES = 20_000


def predict_naive(plan: Plan, topics: Iterable[str]) -> None:
    for arm in plan.naive_arms(topics):
        if plan.predictions_key(arm) not in plan.store:
            sample = plan.samples.topics[arm.topic]
            probabilities = NAIVE[arm.predictor](sample.actual, sample.fold, sample.n_options)
            predicted = (
                draw(probabilities, sample.ids, arm.topic, plan.study.settings.seed, 1.0)
                if arm.predictor == "random"
                else mode(probabilities)
            )
            write_predictions(plan, arm, sample, probabilities, predicted)


def predict_trained(plan: Plan, predictor: str, cells: Sequence[Cell]) -> None:
    arms = plan.arms(predictor, plan.unpredicted(predictor, cells))
    rows = sum(len(plan.samples.topics[arm.topic].rows) for arm in arms)
    processes = cpu_count() if rows > ROWS_WORTH_PROCESSES else 1
    fitted = Parallel(processes, return_as="generator", max_nbytes=None)(
        _fitting(plan, arm) for arm in arms
    )
    progress = tqdm(fitted, predictor, len(arms), leave=False, unit="cell", disable=None)
    for arm, probabilities in zip(arms, progress, strict=True):
        sample = plan.samples.topics[arm.topic]
        write_predictions(plan, arm, sample, probabilities, mode(probabilities))


def _fitting(plan: Plan, arm: Arm) -> tuple:
    from anes_platform.baselines import trained  # scikit-learn is slow to import.

    sample, codebook = plan.samples.topics[arm.topic], plan.study.codebook
    variables = codebook.pool_variables(arm.cell.pool)
    features = sample.people.features(sample.rows, variables)
    arguments = (features, sample.actual, sample.fold, sample.n_options)
    if arm.predictor == "random_forest":
        return delayed(trained.random_forest)(*arguments)
    numeric = [codebook.variables[name].range is not None for name in variables]
    return delayed(trained.logistic)(*arguments, numeric)
