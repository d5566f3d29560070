"""Gaps that the front end knows of: device code that was not there to read, or not understood."""
