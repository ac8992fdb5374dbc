"""Plot descriptions to files: figures, scripts, data, tables, talks and animations."""
