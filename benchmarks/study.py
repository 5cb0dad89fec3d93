"""A whole run without a model, and the light commands, against a bare loop over the forests.

python -m benchmarks.study ANES_2020_FILE [--design WEIGHT STRATUM UNIT]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sklearn.ensemble import RandomForestClassifier

from anes_platform.pipeline.plan import Plan
from anes_platform.study import Study


def anes(*arguments: object) -> float:
    command = [str(Path(sys.executable).with_name("anes")), *map(str, arguments)]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def bare_forests(study: Study) -> float:
    samples, start = Plan(study).samples, time.perf_counter()
    for topic, pool in study.cells():
        sample = samples.topics[topic]
        features = samples.people.features(sample.rows, study.codebook.pool_variables(pool))
        for fold in range(3):
            trains = sample.fold != fold
            forest = RandomForestClassifier(100, max_depth=10, min_samples_leaf=2, random_state=42)
            forest.fit(features[trains], sample.actual[trains]).predict(features[~trains])
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--design", nargs=3, metavar=("WEIGHT", "STRATUM", "UNIT"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        seconds = {"anes init": anes("init", folder, "--data", arguments.data, "--no-model")}
        if arguments.design:
            design = dict(zip(("weight", "stratum", "unit"), arguments.design, strict=True))
            with (folder / "study.yaml").open("a") as settings:
                print("design:", json.dumps(design), file=settings)
        seconds["anes run"] = anes("run", folder)
        seconds["anes run, nothing to do"] = anes("run", folder)
        seconds["anes sql"] = anes("sql", folder, "select avg(predicted) from predictions")
        seconds["anes --help"] = anes("--help")
        seconds["bare forest loop"] = bare = bare_forests(Study.open(folder))
    for name, taken in seconds.items():
        print(f"{name:26}{taken:7.2f} s{taken / bare:8.3f} of the bare loop")


if __name__ == "__main__":
    main()
