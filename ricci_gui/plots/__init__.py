"""Results to plain plot descriptions, and descriptions to files. No Qt."""
