{{ config(schema='private') }}

with responses as (select * from {{ ref('responses') }}),

respondents as (select * from {{ ref('respondents') }}),

variables as (select * from {{ ref('variables') }}),

ranked as (
    select
        responses.respondent_id,
        responses.variable,
        responses.code,
        responses.label,
        variables.is_numeric,
        case
            when variables.is_numeric
                then least(floor(4 * percent_rank() over by_code), 3)
            else responses.code
        end as subgroup_position
    from responses
    inner join respondents on responses.respondent_id = respondents.respondent_id
    inner join variables on responses.variable = variables.variable
    where respondents.is_eligible and not variables.is_topic
    window by_code as (partition by responses.variable order by responses.code)
),

named as (
    select
        variable,
        subgroup_position,
        case
            when min(code) = max(code) then min(label)
            else format('{:.15g} to {:.15g}', min(code), max(code))
        end as subgroup
    from ranked
    group by variable, subgroup_position
)

select
    ranked.respondent_id,
    ranked.variable,
    named.subgroup,
    -- Codes that share a label are one subgroup.
    min(ranked.subgroup_position)
        over (partition by ranked.variable, named.subgroup) as subgroup_position
from ranked
inner join named
    on ranked.variable = named.variable and ranked.subgroup_position = named.subgroup_position
