"""Gestures: tags on clips, and suggesting more from them."""
