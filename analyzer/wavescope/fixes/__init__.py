"""The mechanical part of a port: which edits to make, the header that they lean on, and how they reach the disk."""
