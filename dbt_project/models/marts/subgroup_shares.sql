with probabilities as (select * from {{ ref('int_option_probabilities') }}),

members as (select * from {{ ref('int_subgroup_members') }}),

variables as (select * from {{ ref('variables') }}),

cells as (
    select distinct
        predictor,
        topic,
        pool
    from {{ ref('predictions') }}
    where variables = 'all'
),

largest_pools as (
    select
        cells.predictor,
        cells.topic,
        cells.pool
    from cells
    inner join variables on list_contains(string_split(cells.pool, '+'), variables.variable_group)
    group by cells.predictor, cells.topic, cells.pool
    qualify
        row_number() over (
            partition by cells.predictor, cells.topic order by count(*) desc, cells.pool asc
        ) = 1
)

select
    probabilities.predictor,
    probabilities.topic,
    probabilities.pool,
    probabilities.weighting,
    members.variable,
    members.subgroup,
    members.subgroup_position,
    probabilities.option,
    probabilities.option_label,
    count(*) as n,
    sum(probabilities.weight) ** 2 / sum(probabilities.weight ** 2) as effective_size,
    weighted_avg(probabilities.is_actual, probabilities.weight) as actual_share,
    weighted_avg(probabilities.probability, probabilities.weight) as simulated
from probabilities
inner join largest_pools
    on
        probabilities.predictor = largest_pools.predictor
        and probabilities.topic = largest_pools.topic
        and probabilities.pool = largest_pools.pool
inner join members on probabilities.respondent_id = members.respondent_id
where probabilities.variables = 'all'
group by all
order by 1, 2, 4, 5, 7, 8
