"""Time the bootstrap against a pandas, scikit-learn and SciPy loop, on the same resamples.

    python -m benchmarks.bootstrap DATA.csv [--loop-cells 2]

The product scores the whole grid. The loop is too slow for that, so it is timed on
a few cells and scaled; `--loop-cells 70` runs it all.
"""

import argparse
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon
from scipy.stats.contingency import association
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from anes_platform.evaluation.readouts import mode
from anes_platform.evaluation.resampling import Resamples, draw_resamples
from anes_platform.evaluation.sample import Ints
from anes_platform.evaluation.scoring import score
from benchmarks.coverage import load_topics

RESULTS = ["estimate", "ci_low", "ci_high"]


def paper_metrics(people: pd.DataFrame) -> dict[str, float]:
    actual, predicted = people["actual"], people["predicted"]
    shares = pd.concat([actual.value_counts(), predicted.value_counts()], axis=1).fillna(0)
    table = pd.crosstab(actual.to_numpy(), predicted.to_numpy())
    return {
        "f1": f1_score(actual, predicted, average="weighted"),
        "jsd": jensenshannon(*shares.to_numpy().T, base=2),
        "cramers_v": association(table, correction=False) if min(table.shape) > 1 else np.nan,
    }


def loop(predicted: Ints, resamples: Resamples) -> pd.DataFrame:
    """The paper's three metrics and their percentile intervals, one resample at a time."""
    sample = resamples.sample
    people = pd.DataFrame({"actual": sample.actual, "predicted": predicted, "fold": sample.fold})
    people = people.iloc[resamples.order]

    def over_folds(rows: pd.DataFrame) -> pd.Series:
        return pd.DataFrame([paper_metrics(fold) for _, fold in rows.groupby("fold")]).mean()

    replicates = pd.DataFrame(
        over_folds(people.iloc[np.repeat(np.arange(len(people)), copies.astype(int))])
        for copies in resamples.weightings["none"].replicates
    )
    results = over_folds(people), replicates.quantile(0.025), replicates.quantile(0.975)
    return pd.DataFrame(dict(zip(RESULTS, results, strict=True)))


def paper_rows(scores: pd.DataFrame) -> pd.DataFrame:
    is_paper = (scores["readout"] == "paper") & (scores["weighting"] == "none")
    return scores[is_paper].set_index("metric").loc[["f1", "jsd", "cramers_v"], RESULTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="ANES 2020 as CSV, or an extract of it")
    parser.add_argument("--loop-cells", type=int, default=2)
    args = parser.parse_args()

    topics = load_topics(args.data).values()
    forests = [[topic.forest(pool) for pool in topic.pools] for topic in topics]
    start, cells = perf_counter(), []
    for topic, pools in zip(topics, forests, strict=True):
        resamples = draw_resamples(topic.sample, 1000, seed=0)
        cells += [(mode(p), topic.sample, score(p, mode(p), resamples)) for p in pools]
    product_time = perf_counter() - start

    loop_time = difference = 0.0
    for cell in np.linspace(0, len(cells) - 1, args.loop_cells).round().astype(int):
        predicted, sample, scores = cells[cell]
        resamples, found = draw_resamples(sample, 1000, seed=0), paper_rows(scores)
        start = perf_counter()
        expected = loop(predicted, resamples)
        loop_time += (perf_counter() - start) * len(cells) / args.loop_cells
        np.testing.assert_allclose(found, expected, atol=1e-6)
        difference = max(difference, (found - expected).abs().max(axis=None))

    print(f"product: {product_time:.2f} s for {len(cells)} cells of {len(scores)} rows")
    print(f"loop: {loop_time:.0f} s for cells of 3 rows, scaled from {args.loop_cells} cells")
    print(f"ratio: {loop_time / product_time:.0f}; largest difference: {difference:.1e}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
