"""GPU code in Python. The front end says what is used where; these say what that means on each target."""
