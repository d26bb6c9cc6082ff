"""Every score, its judges and its tests of significance."""
