{% test one_row_per(model, key) %}
    select {{ key }}, count(*) as row_count
    from {{ model }}
    group by all
    having count(*) > 1
{% endtest %}

{% test holds(model, condition) %}
    select * from {{ model }}
    where not ({{ condition }})
{% endtest %}

{% test ordered_quantiles(model) %}
    select * from {{ model }}
    where not coalesce(
        forecast = q50 and isfinite(q95) and 0
        {%- for level in quantile_levels() %}
            <= q{{ '%02d' % level }} and q{{ '%02d' % level }}
        {%- endfor %} >= 0,
        false
    )
{% endtest %}
