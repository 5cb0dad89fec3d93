select *
from {{ source('results', 'folds') }}
order by topic, respondent_id
