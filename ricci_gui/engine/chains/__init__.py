"""What a chain is, what more it may offer, and the chain whose states are all listed."""
