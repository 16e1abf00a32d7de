"""The Prefect server that a project starts, and the schedule that `serve` keeps on it."""
