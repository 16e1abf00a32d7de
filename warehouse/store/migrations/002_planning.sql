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

-- The run whose forecast this one replaced, from which its revisions are measured.
alter table store.outcomes add column previous_run_id integer;

-- The median before events, and the factor by which their `change` multiplied it.
alter table store.forecasts add column model_forecast double;
alter table store.forecasts add column event_factor double;

-- The day on which a live run first saw an event, or a month declared before it began.
create table store.declarations (
    destination varchar,  -- null for an event
    setting varchar not null,  -- events, closed, disrupted or not_disrupted
    declared varchar not null,  -- the event's definition, or the month
    first_seen_on date not null
);

-- The destinations that each run's group totals were made of. Format 1 did not record them.
create table store.group_members (
    run_id integer not null,
    group_key varchar not null,
    destination varchar not null
);

-- The recent counts that each forecast rested on.
create table store.forecast_counts (
    run_id integer not null,
    destination varchar not null,
    month date not null,
    visitors double  -- null if it was not reported, and 0 if the site was closed
);

-- For format 1, those of the last good download that each run had.
insert into store.forecast_counts
with used as (
    select outcomes.run_id, outcomes.destination, origin, max(download_id) as download_id
    from store.outcomes join store.downloads
        on downloads.destination = outcomes.destination and downloads.run_id <= outcomes.run_id
    where outcome = 'forecast' and feature = 'visitors' and status in ('passed', 'accepted')
    group by all
)
select run_id, destination, month, value
from used join store.observations using (download_id)
where month between origin - interval 3 year and origin
    and value is not null and note is distinct from 'invalid';

-- Totals are now kept for good, since a pinned publication may be compared with at any time.
create table store.period_forecasts (
    run_id integer not null,
    destination varchar not null,
    is_group boolean not null,
    period varchar not null,
    year integer not null,
    first_month date not null,
    last_month date not null,
    counted_visitors double not null,
    counted_months integer not null,
    missing_months integer not null,
    previous_year_visitors double,
    base_year_visitors double,
    target double,
    target_probability double,
    forecast double,
    q05 double, q10 double, q20 double, q30 double, q40 double, q50 double,
    q60 double, q70 double, q80 double, q90 double, q95 double
);

insert into store.period_forecasts by name
select *, 'year' as period,
    make_date(year, 1, 1) as first_month, make_date(year, 12, 1) as last_month
from results.annual_forecasts;

drop table results.annual_forecasts;

create table store.pins (
    name varchar primary key,
    run_id integer not null,
    pinned_at timestamp not null
);

create table results.paths (
    run_id integer not null,
    destination varchar not null,
    month date not null,
    visitors float[] not null  -- by path
);

create table results.events (
    run_id integer not null,
    destination varchar not null,
    event varchar not null,
    first_month date not null,
    last_month date,  -- null for a lasting change
    change double,
    visitors double,
    is_learned boolean not null,
    known_from date,
    note varchar
);

create table results.scenario_totals (
    run_id integer not null,
    destination varchar not null,
    scenario varchar not null,
    period varchar not null,
    year integer not null,
    target_probability double,
    forecast double,
    q05 double, q10 double, q20 double, q30 double, q40 double, q50 double,
    q60 double, q70 double, q80 double, q90 double, q95 double
);
