"""What the formats' writers share, down to the folder that an export goes to."""
