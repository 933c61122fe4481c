"""Learning from a project's approved images."""
