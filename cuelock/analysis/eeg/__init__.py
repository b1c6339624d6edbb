"""From a filed recording to EEG results. Modules named `erp_…` and `power_…` serve one kind of result."""
