"""What each run shows, and what the group does."""
