"""Gestures in the editor: their rows in the timeline, and the network's window."""
