select *
from {{ source('results', 'best_pools') }}
order by predictor, variables, topic, readout, weighting, metric
