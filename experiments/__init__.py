"""The Coder scripts and protocols of the built-in tasks."""
