"""The private system of record: downloads, threads, runs, decisions and forecasts."""
