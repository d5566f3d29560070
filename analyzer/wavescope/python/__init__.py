"""The Python front end. It parses and evaluates, and never imports or runs the audited code."""
