"""From what a file holds to a chain: each repair is listed, and each choice is the user's."""
