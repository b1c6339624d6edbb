"""The command line. A command imports its work only when it is called, to start quickly."""
