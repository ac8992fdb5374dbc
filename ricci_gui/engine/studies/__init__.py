"""Work that draws on many results: the table of bounds, the planner, reports and sweeps."""
