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
