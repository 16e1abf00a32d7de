select
    destination,
    classifier,
    accuracy,
    precision,
    recall,
    f1,
    months
from {{ standing('text_scores') }}
order by destination, classifier
