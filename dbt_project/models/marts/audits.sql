select *
from {{ source('results', 'audits') }}
order by predictor, topic
