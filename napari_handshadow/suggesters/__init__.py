"""Automatic suggestions: one method per file, from a ``Scene`` to ``Scores`` or to labels."""
