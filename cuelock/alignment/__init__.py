"""Finding the events of a log in an EEG recording, and filing the two together."""
