select
    predictor,
    variables,
    topic,
    pool,
    weighting,
    option,
    option_label,
    count(*) as n,
    weighted_avg(is_actual, weight) as actual_share,
    weighted_avg(probability, weight) as simulated,
    weighted_avg(is_predicted, weight) as paper_share
from {{ ref('int_option_probabilities') }}
group by all
order by all
