"""Finding the events of a log in an EEG recording, and filing the two together.

Start at `align_files`, which has the command's steps, and `matching`, which has the algorithm.
"""
