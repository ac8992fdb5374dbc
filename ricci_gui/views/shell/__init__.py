"""The window and the stage, which put the parts together."""
