"""What models write, and the lock that keeps it."""
