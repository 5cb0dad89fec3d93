with respondents as (select * from {{ ref('respondents') }}),

samples as (select * from {{ ref('int_topic_samples') }}),

variables as (select * from {{ ref('variables') }}),

shared_steps as (
    select
        1 as step_number,
        'in the data file' as step,
        count(*) as respondents
    from respondents
    union all
    select
        2 as step_number,
        'not excluded' as step,
        count(*) - count(exclusion) as respondents
    from respondents
    union all
    select
        3 as step_number,
        'complete backstory' as step,
        count(*) filter (where is_eligible) as respondents
    from respondents
)

select
    variables.variable as topic,
    shared_steps.step_number,
    shared_steps.step,
    shared_steps.respondents
from variables
cross join shared_steps
where variables.is_topic
union all
select
    variables.variable as topic,
    4 as step_number,
    'answered the topic' as step,
    count(samples.respondent_id) as respondents
from variables
left join samples on variables.variable = samples.topic
where variables.is_topic
group by variables.variable
order by 1, 2
