"""Writing a project's labels out."""
