"""The rig check: each item has a result, a message and a remedy."""
