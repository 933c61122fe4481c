"""Keypoints in the editor: over the photo, and their row in the dock."""
