"""A photo at working size, its mean-shift regions and the graph that joins them."""
