"""The resting-state task."""
