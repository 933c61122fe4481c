"""One module for each dataset format, with its writer and its reader."""
