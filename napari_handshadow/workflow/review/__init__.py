"""Checking many labels: what to look at first, approving in bulk, versions and merging."""
