"""The dock's parts. Each shows the editor's state in ``show_session`` and sends it commands."""
