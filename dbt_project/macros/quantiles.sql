{% macro quantile_levels() %}
    {{ return([5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95]) }}
{% endmacro %}

{# The median, then every quantile column, of one relation. #}
{% macro quantiles(relation) -%}
    {{ relation }}.forecast
    {%- for level in quantile_levels() %}, {{ relation }}.q{{ '%02d' % level }}{% endfor %}
{%- endmacro %}

{# Twice the mean pinball loss over q10 to q90, which puts it on the scale of an absolute error. #}
{% macro quantile_loss(relation, actual) -%}
    2 / 9 * (0
    {%- for level in range(10, 100, 10) %}
        + ({{ actual }} - {{ relation }}.q{{ level }})
        * ({{ level / 100 }} - ({{ actual }} < {{ relation }}.q{{ level }})::int)
    {%- endfor %})
{%- endmacro %}
