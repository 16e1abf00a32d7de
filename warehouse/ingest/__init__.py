"""Fetch every source into the store."""
