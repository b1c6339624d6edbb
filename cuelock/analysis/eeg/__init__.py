"""From a filed recording to EEG results. Only the modules named `erp_…` are particular to ERPs."""
