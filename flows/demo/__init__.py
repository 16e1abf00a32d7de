"""The demo's simulated project."""
