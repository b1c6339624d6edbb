"""What each screen looks like, in degrees of visual angle."""
