"""The open document, the work in the background, and the copies on disk. No widget is here."""
