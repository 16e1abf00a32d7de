"""The ensemble's members, a file or a folder for each."""
