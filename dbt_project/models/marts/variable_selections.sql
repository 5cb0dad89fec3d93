select *
from {{ source('results', 'selections') }}
order by predictor, variables, topic, pool, variable
