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
