select *
from {{ source('results', 'omissions') }}
order by predictor, topic, reason
