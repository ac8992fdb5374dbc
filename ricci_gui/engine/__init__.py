"""The mathematics. Nothing here knows of Qt or of plotting."""
