"""What only each built-in paradigm knows about its data. It uses the same interface as a lab's own task."""
