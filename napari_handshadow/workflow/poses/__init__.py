"""Keypoints: suggesting hand poses from the mask, and correcting them."""
