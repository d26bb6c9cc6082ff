"""The guard of facts, which refuses a rewrite of any method that changes what a sentence reports."""
