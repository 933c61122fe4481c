"""Makes the package's small networks from generated pictures alone. See docs/training.md."""
