"""What `wavescope fix` makes of whole programs and of real trees."""
