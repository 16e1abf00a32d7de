select
    destination,
    topic,
    month,
    share,
    top_words
from {{ standing('topics') }}
order by destination, topic, month
