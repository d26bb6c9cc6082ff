"""Human evaluation: blind sheets for raters, and the scores that they come back with."""
