select *
from {{ source('results', 'question_estimates') }}
order by question, question_id, subgroup_position, option
