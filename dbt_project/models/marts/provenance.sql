select *
from {{ source('results', 'provenance') }}
order by subject, name
