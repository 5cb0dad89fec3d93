select *
from {{ source('results', 'comparisons') }}
order by family, pool_choice, predictor, topic, pool, opponent, readout, weighting, metric
