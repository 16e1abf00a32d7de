-- How each spell of the history was read.
alter table results.disruptions add column kind varchar;
alter table results.disruptions add column description varchar;
alter table results.disruptions add column change double;
alter table results.disruptions add column probability double;

create table results.forecast_notes (
    run_id integer not null,
    destination varchar not null,
    kind varchar not null,
    note varchar not null,
    needs_attention boolean not null
);

-- The last month that a forecast was to reach. Format 1 always went through next December.
alter table store.outcomes add column last_month date;
update store.outcomes set last_month = make_date(year(runs.as_of) + 1, 12, 1)
from store.runs where runs.run_id = outcomes.run_id and outcome = 'forecast';
