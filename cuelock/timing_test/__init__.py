"""The timing test: a lab measures the delay from its markers to the light on its screen."""
