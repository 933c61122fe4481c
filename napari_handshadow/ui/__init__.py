"""The editor: it shows a session's state and passes on what the user did."""

PLUGIN = "napari-handshadow"
