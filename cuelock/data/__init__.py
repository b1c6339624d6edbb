"""The journal, the tables made from it, and the data folder."""
