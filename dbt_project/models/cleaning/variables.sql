select
    variable,
    position,
    survey_column,
    is_topic,
    variable_group,
    is_numeric
from {{ source('raw', 'items') }}
order by position
