"""Requests to other people's servers: polite, retried and bounded."""
