"""What the commands tell the user."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from anes_platform.cli.tables import SYNTHETIC, print_table
from anes_platform.pipeline.cleaning import has_synthetic_data
from anes_platform.pipeline.plan import TRAINED, Plan
from anes_platform.storage.queries import is_synthetic, query
from anes_platform.study import Cell, Study

SUMMARY = """
with scores as (
    select * from metrics where weighting = 'none' and variables in ('all', 'none')
)
select
    predictor,
    count(distinct (topic, pool)) filter (pool is not null) as cells,
    avg(estimate) filter (metric = 'jsd' and readout = 'expected') as "JSD",
    avg(estimate) filter (metric = 'f1' and readout = 'mode') as "F1",
    avg(estimate) filter (metric = 'jsd' and readout = 'paper') as "paper's JSD",
    avg(estimate) filter (metric = 'f1' and readout = 'paper') as "paper's F1",
    avg(estimate) filter (metric = 'cramers_v' and readout = 'paper') as "paper's V"
from scores group by predictor order by "JSD"
"""
# Reasons that differ only in their counts are told once.
LEFT_OUT = """
select min(reason), string_agg(distinct predictor, ', ' order by predictor) from omissions
group by regexp_replace(reason, '[0-9]+', '', 'g') order by 1
"""
FLOOR = "select max(n), avg(noise_floor) from metrics where weighting = 'none' and pool is null"


def command(name: str, folder: Path) -> str:
    return shlex.join(["anes", name, str(folder)])


def announce_data(study: Study) -> None:
    if has_synthetic_data(study):
        print(SYNTHETIC, file=sys.stderr)


def print_results(folder: Path) -> None:
    with query(folder, FLOOR) as result:
        ((respondents, noise_floor),) = result.fetchall()
    kind = "synthetic respondents" if is_synthetic(folder) else "respondents"
    print(f"\nMeans over topics and pools, on up to {respondents or 0:,} {kind} per topic:\n")
    with query(folder, SUMMARY) as result:
        rows = [(name, cells or None, *scores) for name, cells, *scores in result.fetchall()]
        print_table(rows, [column[0] for column in result.description])
    print("\nJSD and F1 read every predictor out alike. Lower JSD is better", end="")
    print(f"; a perfect predictor would score {noise_floor:.3f} here." if noise_floor else ".")
    with query(folder, LEFT_OUT) as result:
        for reason, predictors in result.fetchall():
            print(f"Left out{f' ({predictors})' if predictors else ''}: {reason}")
    print(f"\nReport  {folder / 'report.html'}")
    print(f"SQL     {command('sql', folder)} 'from metrics', or open {folder / 'warehouse.duckdb'}")
    print(f"UI      {command('ui', folder)}")


def print_backlog(study: Study, cells: Sequence[Cell]) -> None:
    from anes_platform.pipeline.models import backlog

    plan = Plan(study)
    for predictor in plan.predictors:
        line = f"{predictor}: {len(plan.unpredicted(predictor, cells))} of {len(cells)} cells left"
        if predictor not in TRAINED:
            left = backlog(plan, predictor, cells)
            line += f"; {left.prompts:,} prompts"
            line += "" if left.tokens is None else f" and {left.tokens:,} tokens"
            line += " to compute"
            if left.selections:
                line += f", then {left.selections} variable selections"
                line += f" and up to {left.prompts_after_selections:,} prompts that rest on them"
        print(line)


def _percent(share: float, low: float, high: float) -> str | None:
    if pd.isna(share):
        return None
    return f"{share:.1%}" if pd.isna(low) else f"{share:.1%} ({low:.1%} to {high:.1%})"


def print_estimates(folder: Path, estimates: pd.DataFrame) -> None:
    first = estimates.iloc[0]
    weighted = "weighted" if first.weighting == "survey" else "unweighted"
    print(f"\n{first.question}")
    by = "" if pd.isna(first.variable) else f", by {first.variable}"
    print(f"Simulated by {first.predictor} from pool {first.pool}; {weighted} shares{by}.\n")
    shares = {"simulated": ["simulated", "simulated_low", "simulated_high"]}
    table = estimates[["subgroup", "n", "option_label"]].rename(columns={"option_label": "option"})
    if has_answers := estimates.estimate.notna().any():
        shares["corrected (95%)"] = ["estimate", "ci_low", "ci_high"]
        shares["humans only (95%)"] = ["humans_estimate", "humans_ci_low", "humans_ci_high"]
    for name, columns in shares.items():
        table[name] = [_percent(*row) or "-" for row in estimates[columns].to_numpy(float)]
    if has_answers:
        sizes = estimates[["humans_effective_n", "effective_n"]].to_numpy(float)
        table["effective n (humans to corrected)"] = [
            f"{a:.0f} to {b:.0f}" if a > 0 else "-" for a, b in sizes
        ]
    print_table(table.to_numpy(), list(table.columns))
    if not has_answers:
        print("\nThese shares are simulated, not measured: they rest on no real answer.", end="")
    print("", *estimates.note.unique(), sep="\n")
    print(f"Kept in {folder / 'report.html'} and the table question_estimates.")
