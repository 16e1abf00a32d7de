"""What forum titles say: topics, search keywords and the chance of an upturn."""
