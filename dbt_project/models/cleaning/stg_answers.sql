{{ config(schema='private') }}

select
    respondent_id,
    survey_column,
    code
from {{ source('raw', 'answers') }}
unpivot include nulls (code for survey_column in (columns(* exclude (respondent_id))))  -- noqa: PRS
