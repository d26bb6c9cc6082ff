"""params.yaml as a whole: validation, profiles, and the jobs that DVC runs."""
