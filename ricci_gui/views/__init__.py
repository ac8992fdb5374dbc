"""The window. Only this package knows of Qt."""
