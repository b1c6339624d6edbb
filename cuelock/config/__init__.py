"""The files that a lab writes: protocols and the rig."""
