-- Questions plus replies, by month and forum. A month without threads is a true zero.
with changes as (
    select
        destination,
        source,
        month,
        known_from,
        added_posts,
        is_biased,
        false as is_reconstructed
    from {{ ref('int_post_changes') }}
    where added_posts != 0
    union all
    select
        destination,
        source,
        month,
        known_from,
        0 as added_posts,
        false as is_biased,
        known_from < completed_on as is_reconstructed
    from {{ ref('int_forum_months') }}
)

select
    destination,
    month,
    known_from,
    'posts:' || substr(source, length('forum:') + 1) as feature,
    (sum(sum(added_posts)) over in_order)::double as value,
    lead(known_from) over in_order as known_until,
    bool_or(is_reconstructed) as is_reconstructed,
    bool_or(is_reconstructed) and bool_or(is_biased) as is_biased
from changes
group by destination, source, month, known_from
window in_order as (partition by destination, source, month order by known_from)
