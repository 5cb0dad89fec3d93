"""What a reader must know before quoting a finding."""

from collections.abc import Iterator

from anes_platform.report.results import Results, grouped
from anes_platform.report.wording import label, listed, predictor_name


def caveats(results: Results) -> Iterator[str]:
    if not results.sample_sizes:
        yield "No predictor has been scored on the study's topics yet."
    elif not results.models:
        yield "No language model has been scored: these results compare the baselines alone."
    yield _weights(results)
    if incomplete := results.values(
        "select distinct predictor from best_pools where not is_grid_complete order by all"
    ):
        yield (
            f"The grid is incomplete for {listed(map(predictor_name, incomplete))}: a best pool "
            "marked ‡ is the best of those scored so far."
        )
    omissions = results.rows("select predictor, topic, reason from omissions order by all")
    for reason, rows in grouped(omissions, "reason").items():
        predictors = [predictor_name(row["predictor"]) for row in rows if row["predictor"]]
        topics = [label(row["topic"]) for row in rows if row["topic"]]
        scope = "; ".join(listed(names) for names in (predictors, topics) if names)
        yield f"{reason.removesuffix('.')} ({scope})." if scope else reason


def _weights(results: Results) -> str:
    asked = results.values("select 1 from question_estimates where weighting = 'survey' limit 1")
    if results.weighting == "none" and not asked:
        return "Nothing here is weighted: shares describe these respondents, not a population."
    [complete] = results.values(
        "select avg(has_backstory::int) from respondents where exclusion is null"
    )
    return (
        "Weighted shares describe complete cases: people who answered every backstory question, "
        f"who are {complete:.0%} of the sample. The weights are not adjusted for the others."
    )
