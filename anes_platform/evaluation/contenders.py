"""The sides of a comparison: a predictor on one pool, on its best pool, or on held-out picks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anes_platform.evaluation.intervals import MEASURE_COLUMNS, ROW_COLUMNS, Measures, Rows
from anes_platform.evaluation.metrics import mean_defined
from anes_platform.evaluation.sample import N_FOLDS, Ints


@dataclass(frozen=True)
class Contender:
    """`pool` goes by row, since each read-out, weighting and metric has its own best pool."""

    predictor: str
    variables: str
    pool: NDArray[np.object_]
    measures: Measures
    pools_scored: int = 1
    is_grid_complete: bool = True


class Contenders:
    """One topic's scores, looked up by predictor. What was not scored is None."""

    def __init__(self, scores: pd.DataFrame, pools: Sequence[str]) -> None:
        scores = scores.sort_values(list(ROW_COLUMNS))
        self.topic: str = scores["topic"].iloc[0]
        self.pools = pools
        self.rows = Rows(*scores[list(ROW_COLUMNS)].drop_duplicates().to_numpy(dtype=str).T)
        self.cells: dict[tuple[str, str, str | None], Contender] = {}
        keys = ["predictor", "variables", "pool"]
        for (predictor, variables, pool), cell in scores.groupby(keys, dropna=False):
            key = (str(predictor), str(variables), pool if isinstance(pool, str) else None)
            pool_by_row = np.full(len(cell), key[2], dtype=object)
            self.cells[key] = Contender(key[0], key[1], pool_by_row, Measures.from_columns(cell))

    def on_pool(self, predictor: str, pool: str) -> Contender | None:
        """The predictor given all of the pool's variables."""
        return self.cells.get((predictor, "all", pool))

    def only(self, predictor: str, variables: str) -> Contender | None:
        """A predictor that is scored once per topic."""
        found = (cell for key, cell in self.cells.items() if key[:2] == (predictor, variables))
        return next(found, None)

    def best(self, predictor: str, variables: str, pool_choice: str) -> Contender | None:
        """The pool that does best on all folds or, if `held_out`, for each fold on the others."""
        pools = [pool for pool in self.pools if (predictor, variables, pool) in self.cells]
        if not pools:
            return None
        grid = [self.cells[predictor, variables, pool].measures for pool in pools]
        estimates = np.array([cell.fold_estimates for cell in grid])
        choice = self._choose(estimates[..., None], pool_choice)[..., 0]
        measures = Measures(*(_pick(grid, name, choice) for name in MEASURE_COLUMNS))
        if pool_choice == "held_out":
            # A fold's luck steers the other folds' picks, which ties their errors together. To show
            # that, each resample picks anew, and takes its error from the pools that it picked.
            replicates = np.array([cell.fold_replicates for cell in grid])
            picks = self._choose(replicates, pool_choice)[None]
            errors = np.take_along_axis(replicates - estimates[..., None], picks, axis=0)[0]
            measures.fold_replicates[:] = measures.fold_estimates[..., None] + errors
        pool = np.array(pools, dtype=object)[choice[:, 0]]
        pool[(choice != choice[:, :1]).any(axis=1) | np.isnan(measures.estimate)] = None
        return Contender(
            predictor, variables, pool, measures, len(pools), len(pools) == len(self.pools)
        )

    def _choose(self, values: np.ndarray, pool_choice: str) -> Ints:
        """From values by pool, row, fold and resample, the pool for each row, fold and resample."""
        merit = values * self.rows.direction[:, None, None]
        judges = ~np.eye(N_FOLDS, dtype=bool) | (pool_choice == "best")
        judged = np.stack([mean_defined(merit[:, :, folds], axis=2) for folds in judges], axis=2)
        # Rounding keeps floating-point dust from breaking a tie: the pool listed first wins it.
        return np.nan_to_num(judged.round(12), nan=-np.inf).argmax(axis=0)


def _pick(grid: Sequence[Measures], name: str, choice: Ints) -> np.ndarray:
    """One field of the measures, each row and fold taken from its chosen pool."""
    picked = getattr(grid[0], name).copy()
    for number, cell in enumerate(grid):
        picked[choice == number] = getattr(cell, name)[choice == number]
    return picked
