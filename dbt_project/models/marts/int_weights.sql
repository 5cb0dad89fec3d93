{{ config(schema='private') }}

with respondents as (
    select * from {{ ref('respondents') }}
    where is_eligible
)

select
    respondent_id,
    'none' as weighting,
    1.0::double as weight
from respondents
union all
select
    respondent_id,
    'survey' as weighting,
    weight
from respondents
where weight > 0
