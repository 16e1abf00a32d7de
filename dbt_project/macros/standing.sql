{# The rows of a results table that belong to each destination's standing forecast. #}
{% macro standing(table) -%}
    (
        select results.*
        from {{ source('results', table) }} as results
        semi join {{ ref('int_standings') }} as standing
            on results.destination = standing.destination and results.run_id = standing.run_id
    )
{%- endmacro %}
