-- What each sighting of a thread added to its month, and from when a snapshot may see that.
select
    posts.destination,
    posts.source,
    posts.month,
    posts.title,
    posts.is_first_sighting,
    posts.added_posts,
    posts.is_biased,
    case
        when posts.is_first_sighting and posts.seen_on <= months.completed_on then months.known_from
        else greatest(posts.seen_on, months.known_from)
    end as known_from
from {{ ref('stg_posts') }} as posts
inner join {{ ref('int_forum_months') }} as months
    on
        posts.destination = months.destination
        and posts.source = months.source
        and posts.month = months.month
