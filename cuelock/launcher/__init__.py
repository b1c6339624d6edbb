"""The window from which a testing day is run. Checks and tasks run in processes of their own."""
