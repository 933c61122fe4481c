"""Scoring methods and masks against the approved labels, and tuning a method by that score."""
