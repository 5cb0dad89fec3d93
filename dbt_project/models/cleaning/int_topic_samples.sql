{{ config(schema='private') }}

with responses as (select * from {{ ref('responses') }}),

respondents as (select * from {{ ref('respondents') }})

select
    responses.variable as topic,
    responses.respondent_id,
    responses.option as actual
from responses
inner join respondents on responses.respondent_id = respondents.respondent_id
where respondents.is_eligible and responses.option is not null
