"""Monthly series from spreadsheets, as people keep them."""
