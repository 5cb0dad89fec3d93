with people as (select * from {{ source('raw', 'respondents') }}),

exclusions as (select * from {{ source('raw', 'exclusions') }}),

answers as (select * from {{ ref('stg_answers') }}),

responses as (select * from {{ ref('responses') }}),

variables as (select * from {{ ref('variables') }}),

excluded as (
    select
        answers.respondent_id,
        arg_min(exclusions.reason, exclusions.position) as exclusion
    from answers
    inner join exclusions
        on answers.survey_column = exclusions.survey_column and answers.code = exclusions.code
    group by answers.respondent_id
),

backstories as (
    select
        responses.respondent_id,
        count(responses.missing_reason) = 0 as has_backstory
    from responses
    inner join variables on responses.variable = variables.variable
    where not variables.is_topic
    group by responses.respondent_id
)

select
    people.respondent_id,
    excluded.exclusion,
    backstories.has_backstory,
    people.design_weight as weight,
    people.design_stratum as stratum,
    people.design_unit as unit,
    excluded.exclusion is null and backstories.has_backstory as is_eligible,
    -- Folds follow this order, in which id 9 comes before id 10.
    row_number() over (
        order by try_cast(people.respondent_id as double), people.respondent_id
    ) as position
from people
inner join backstories on people.respondent_id = backstories.respondent_id
left join excluded on people.respondent_id = excluded.respondent_id
order by position
