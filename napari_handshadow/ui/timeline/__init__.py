"""The timeline under the canvas, which shows only for clips."""
