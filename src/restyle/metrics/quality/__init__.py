"""The judges of the columns `style`, `meaning`, `fluency` and `overall`. They run without torch."""
