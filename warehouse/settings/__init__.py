"""What highseason.toml may hold."""
