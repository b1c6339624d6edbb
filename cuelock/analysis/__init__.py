"""The analysis of any paradigm: loading a study, model fits, group tests and the report."""
