"""Which images go to train, validation and test."""
