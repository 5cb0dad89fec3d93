with answers as (select * from {{ ref('stg_answers') }}),

items as (select * from {{ source('raw', 'items') }}),

codes as (select * from {{ source('raw', 'codes') }})

select
    answers.respondent_id,
    items.variable,
    answers.code,
    codes.option,
    case
        when codes.missing_reason is null
            then coalesce(codes.label, format('{:.15g}', answers.code))
    end as label,
    case when answers.code is null then 'Blank' else codes.missing_reason end as missing_reason
from answers
inner join items on answers.survey_column = items.survey_column
left join codes on items.variable = codes.variable and answers.code = codes.code
order by items.position, answers.respondent_id
