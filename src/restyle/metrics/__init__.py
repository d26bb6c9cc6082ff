"""The judges and the columns of the results table."""
