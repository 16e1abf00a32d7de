create schema store;

-- Replies and files, gzipped. One that several destinations share is held once.
create table store.payloads (
    payload_hash varchar not null,  -- SHA-256 of the bytes before compression
    body blob not null
);

-- A thread as it was seen on one day. It gains a row only when it is new or has changed.
create table store.posts (
    destination varchar not null,
    source varchar not null,  -- forum:<name>
    thread_id varchar not null,
    title varchar not null,
    posted_on date not null,
    is_dated_by_creation boolean not null,  -- otherwise posted_on is its last post's date
    replies integer,
    is_backfill boolean not null,  -- seen by the first pass through the forum
    downloaded_at timestamp not null
);

-- A page's payload is the rows read from it, as CSV: the page itself would name authors.
create table store.forum_pages (
    destination varchar not null,
    source varchar not null,
    address varchar not null,
    payload_hash varchar not null,
    downloaded_at timestamp not null
);

create table store.forum_progress (
    destination varchar not null,
    source varchar not null,
    listing varchar not null,  -- what is read; if the settings change it, the backfill restarts
    is_backfilled boolean not null,  -- until then, monthly counts would be too low
    complete_through date,  -- the day on which the last finished pass began, or an export ends
    bookmark json  -- where an interrupted pass goes on
);

create table store.format (version integer not null);
insert into store.format values (0);

create table store.runs (
    run_id integer primary key,
    as_of date not null,
    is_replay boolean not null,
    started_at timestamp not null,
    finished_at timestamp,  -- null while it is open
    verdict varchar,  -- clean, degraded or failed
    summary varchar,
    published_hash varchar,  -- SHA-256 of the file that it published, if it did
    withdrawn_at timestamp  -- by `highseason rollback`
);

-- The whole history of one feature, as a source gave it. Identical repeats are left out.
create table store.downloads (
    download_id integer primary key,
    run_id integer not null,
    destination varchar not null,
    source varchar not null,
    feature varchar not null,
    provider varchar not null,
    downloaded_at timestamp not null,
    content_hash varchar not null,
    payload_hash varchar not null,
    status varchar not null,  -- passed, quarantined, accepted or retracted
    complaint varchar  -- why it was quarantined or retracted, and how to overrule that
);

create table store.observations (
    download_id integer not null,
    month date not null,
    value double,  -- null where nothing was reported
    note varchar  -- closed, <1, or invalid
);

-- Every attempt to read a source.
create table store.fetches (
    run_id integer not null,
    destination varchar not null,
    source varchar not null,
    feature varchar,  -- null when the source failed as a whole, and for forums
    fetched_at timestamp not null,
    outcome varchar not null,  -- new, unchanged, no_data, unfinished, off or failed
    download_id integer,
    complete_through date,  -- a forum's threads are all stored up to this day
    message varchar
);

create table store.checks (
    run_id integer not null,
    tool varchar not null,  -- great_expectations, dbt or gate
    check_name varchar not null,
    destination varchar,
    subject varchar not null,  -- a feature or a table
    download_id integer,
    is_passed boolean not null,
    detail varchar
);

-- What people overruled, and why.
create table store.decisions (
    decided_at timestamp not null,
    decision varchar not null,  -- accepted or retracted
    destination varchar not null,
    subject varchar not null,  -- a feature, or "forecast"
    download_id integer,
    note varchar
);

-- How training ended for each destination and group.
create table store.outcomes (
    run_id integer not null,
    destination varchar not null,
    outcome varchar not null,  -- forecast, blocked, refused or held
    reason varchar,
    origin date,
    counted_months integer,
    recent_visitors double,  -- the mean of the last twelve counts
    forecast_hash varchar,
    forecast_run_id integer  -- whose rows hold the forecast: an earlier run's, if it is the same
);

create table store.model_runs (
    run_id integer not null,
    destination varchar not null,
    model varchar not null,
    status varchar not null,
    reason varchar,
    settings varchar,
    fits integer not null,
    reused_fits integer not null,
    failed_fits integer not null,
    seconds double not null
);

-- Never changed or deleted once published.
create table store.forecasts (
    run_id integer not null,
    destination varchar not null,
    is_group boolean not null,
    origin date not null,
    month date not null,
    horizon integer not null,
    forecast double not null,
    q05 double, q10 double, q20 double, q30 double, q40 double, q50 double,
    q60 double, q70 double, q80 double, q90 double, q95 double
);

-- The rest of what training finds. Only the last two publications' rows are kept.
create schema results;

create table results.model_forecasts (
    run_id integer not null,
    destination varchar not null,
    model varchar not null,
    origin date not null,
    month date not null,
    horizon integer not null,
    weight double not null,
    forecast double not null,
    q05 double, q10 double, q20 double, q30 double, q40 double, q50 double,
    q60 double, q70 double, q80 double, q90 double, q95 double
);

create table results.backtests (
    run_id integer not null,
    destination varchar not null,
    model varchar not null,
    as_of date not null,
    origin date not null,
    month date not null,
    horizon integer not null,
    seasonal_error double,
    forecast double not null,
    q05 double, q10 double, q20 double, q30 double, q40 double, q50 double,
    q60 double, q70 double, q80 double, q90 double, q95 double
);

create table results.annual_forecasts (
    run_id integer not null,
    destination varchar not null,
    is_group boolean not null,
    year integer not null,
    counted_visitors double not null,
    counted_months integer not null,
    missing_months integer not null,
    previous_year_visitors double,
    forecast double,
    q05 double, q10 double, q20 double, q30 double, q40 double, q50 double,
    q60 double, q70 double, q80 double, q90 double, q95 double
);

create table results.capacity_risk (
    run_id integer not null,
    destination varchar not null,
    month date not null,
    capacity double not null,
    probability double not null,
    expected_excess double not null
);

create table results.scenario_forecasts (
    run_id integer not null,
    destination varchar not null,
    scenario varchar not null,
    origin date not null,
    month date not null,
    horizon integer not null,
    forecast double not null,
    q05 double, q10 double, q20 double, q30 double, q40 double, q50 double,
    q60 double, q70 double, q80 double, q90 double, q95 double
);

create table results.explanations (
    run_id integer not null,
    destination varchar not null,
    model varchar not null,
    kind varchar not null,
    term varchar not null,
    month date,
    value double
);

create table results.disruptions (
    run_id integer not null,
    destination varchar not null,
    first_month date not null,
    last_month date not null,
    direction varchar not null,
    is_declared boolean not null,
    is_ongoing boolean not null
);

create table results.keywords (
    run_id integer not null,
    destination varchar not null,
    keyword varchar not null,
    is_discovered boolean not null,
    rank integer,
    correlation double,
    is_used boolean not null
);

create table results.signal_value (
    run_id integer not null,
    destination varchar not null,
    source varchar not null,
    months integer not null,
    error_without double,
    error_with double,
    p_value double,
    is_useful boolean not null
);

create table results.topics (
    run_id integer not null,
    destination varchar not null,
    topic integer not null,
    top_words varchar not null,
    month date not null,
    share double not null
);

create table results.topic_scores (
    run_id integer not null,
    destination varchar not null,
    topic_count integer not null,
    perplexity double,
    coherence double,
    is_chosen boolean not null
);

create table results.text_scores (
    run_id integer not null,
    destination varchar not null,
    classifier varchar not null,
    months integer not null,
    accuracy double,
    precision double,
    recall double,
    f1 double
);
