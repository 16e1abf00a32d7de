select
    destination,
    keyword,
    rank,
    correlation,
    is_used,
    is_discovered
from {{ standing('keywords') }}
order by destination, rank, keyword
