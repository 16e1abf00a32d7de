"""Snapshots of the past, and how they are read."""
