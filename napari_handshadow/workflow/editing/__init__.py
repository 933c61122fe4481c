"""The open image, its history, and the background work that keeps it up to date."""
