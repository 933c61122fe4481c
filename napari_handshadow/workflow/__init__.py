"""What the editor and the command do, without Qt: open, correct, approve, export.

Import its modules by name. Only preparing an image loads the engine, which is slow to import.
"""
