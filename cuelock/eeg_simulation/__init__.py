"""Simulated EEG recordings of simulated runs."""
