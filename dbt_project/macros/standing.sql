{#
    Each destination's forecasts that meet a condition, numbered from the latest. Live runs and
    replays are numbered apart. The forecast that stands is the one whose recency is 1.
#}
{% macro ranked_forecasts(condition='true') -%}
    (
        select
            *,
            row_number() over (
                partition by destination, is_replay order by as_of desc, run_id desc
            ) as recency
        from {{ ref('stg_outcomes') }}
        where outcome = 'forecast' and not is_withdrawn and not has_other_members
            and ({{ condition }})
    )
{%- endmacro %}

{# The rows of a table of results that belong to each destination's standing forecast. #}
{% macro standing(table, schema='results') -%}
    (
        select results.*
        from {{ source(schema, table) }} as results
        semi join {{ ref('int_standings') }} as standing
            on results.destination = standing.destination and results.run_id = standing.run_id
    )
{%- endmacro %}
