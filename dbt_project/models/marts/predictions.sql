with predicted as (select * from {{ source('results', 'predictions') }}),

folds as (select * from {{ ref('folds') }})

select predicted.*
from predicted
inner join folds
    on predicted.topic = folds.topic and predicted.respondent_id = folds.respondent_id
where folds.is_scored
