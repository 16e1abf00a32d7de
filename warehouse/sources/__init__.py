"""One module per outside service or kind of file."""
