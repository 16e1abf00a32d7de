select
    destination,
    topic_count,
    perplexity,
    coherence,
    is_chosen
from {{ standing('topic_scores') }}
order by destination, topic_count
