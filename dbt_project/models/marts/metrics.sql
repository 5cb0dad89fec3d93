select *
from {{ source('results', 'metrics') }}
order by predictor, variables, topic, pool, readout, weighting, metric
