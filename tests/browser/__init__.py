"""A package, so that the browsers close when its last test ends."""
