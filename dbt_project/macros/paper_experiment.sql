{# One of the paper's experiments: its comparisons, read out and weighted as the paper does. #}
{% macro paper_experiment(number) %}

select
    predictor,
    variables,
    topic,
    metric,
    pool,
    estimate,
    opponent,
    opponent_variables,
    opponent_pool,
    opponent_estimate,
    gain,
    ci_low,
    ci_high,
    is_significant,
    q_value,
    is_discovery,
    is_grid_complete
from {{ ref('comparisons') }}
where
    family = 'experiment_{{ number }}'
    and readout = 'paper'
    and weighting = 'none'
    and pool_choice != 'held_out'
order by predictor, topic, metric, opponent, opponent_variables, pool

{% endmacro %}
