"""After the run: alignment to the EEG, measures, fits and the report."""
