"""What surrounds every run: its record, summary, alerts and artifacts."""
