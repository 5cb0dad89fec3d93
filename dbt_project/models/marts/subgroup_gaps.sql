with shares as (select * from {{ ref('subgroup_shares') }}),

centred as (
    select
        *,
        sum(effective_size) over same_option as total,
        sum(effective_size * actual_share) over same_option / total as overall,
        simulated - sum(effective_size * simulated) over same_option / total as simulated_gap
    from shares
    window same_option as (partition by predictor, topic, weighting, variable, option)
),

by_option as (
    select
        predictor,
        topic,
        pool,
        weighting,
        variable,
        sum(n) as n,
        sum(effective_size * (actual_share - overall) ** 2) as real_spread,
        sum(effective_size * simulated_gap ** 2) as simulated_spread,
        sum(effective_size * (actual_share - overall) * simulated_gap) as shared_spread,
        -- Sampling alone spreads real shares by this much, which would make any model look flat.
        (count(*) - 1) * max(overall * (1 - overall)) as noise
    from centred
    group by predictor, topic, pool, weighting, variable, option
),

by_variable as (
    select
        predictor,
        topic,
        pool,
        weighting,
        variable,
        max(n)::bigint as n,
        sum(simulated_spread) as simulated_spread,
        sum(shared_spread) as shared_spread,
        case
            when sum(real_spread) > 4 * sum(noise) and sum(noise) > 0
                then sum(real_spread) - sum(noise)
        end as true_spread
    from by_option
    group by predictor, topic, pool, weighting, variable
)

select
    predictor,
    topic,
    pool,
    weighting,
    variable,
    n,
    sqrt(simulated_spread / true_spread) as exaggeration,
    shared_spread / true_spread as slope
from by_variable
order by all
