select distinct
    variable as topic,
    option,
    option_label
from {{ source('raw', 'codes') }}
where option is not null
order by topic, option
