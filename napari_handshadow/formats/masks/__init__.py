"""From a mask file or a list of shapes to class ids."""
