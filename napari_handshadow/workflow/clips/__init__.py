"""Labelling clips: their frames, their keyframes, propagation, and videos of the result."""
