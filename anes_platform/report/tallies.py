"""Paired comparisons summed up over cells: who was better how often, and by how much."""

from anes_platform.report.results import LIKE_FOR_LIKE, Results, Row


def tallies(results: Results) -> list[Row]:
    """A row per pair, weighting and metric, over the cells in which both sides have a score."""
    rows = results.rows(
        f"""select
            predictor, opponent, weighting, readout, metric,
            count(*) as cells,
            count(q_value) as tested,
            count(*) filter (is_discovery and gain > 0) as better,
            count(*) filter (is_discovery and gain < 0) as worse,
            avg(estimate) as mean_estimate,
            avg(opponent_estimate) as mean_opponent_estimate,
            avg(gain) as mean_gain
        from comparisons
        where family = 'like_for_like' and {LIKE_FOR_LIKE} and gain is not null
        group by all order by all"""
    )
    return results.in_order(rows, "predictor", "opponent", "metric")
