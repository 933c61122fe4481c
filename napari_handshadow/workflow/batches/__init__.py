"""Work on many images at once: here, in other processes, or on a cluster."""
