{{ config(schema='private', materialized='view') }}

with predictions as (select * from {{ ref('predictions') }}),

options as (select * from {{ ref('options') }}),

weights as (select * from {{ ref('int_weights') }})

select
    predictions.predictor,
    predictions.variables,
    predictions.topic,
    predictions.pool,
    predictions.respondent_id,
    weights.weighting,
    weights.weight,
    options.option,
    options.option_label,
    (predictions.actual = options.option)::integer as is_actual,
    (predictions.predicted = options.option)::integer as is_predicted,
    list_extract(predictions.probabilities, options.option) as probability
from predictions
inner join options on predictions.topic = options.topic
inner join weights on predictions.respondent_id = weights.respondent_id
