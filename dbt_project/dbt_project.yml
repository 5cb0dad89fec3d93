name: anes
profile: anes

flags:
  send_anonymous_usage_stats: false
  use_colors: false

models:
  anes:
    +materialized: table
    cleaning:
      +meta:
        dagster:
          group: cleaning
    marts:
      +meta:
        dagster:
          group: marts
