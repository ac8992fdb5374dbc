"""Heat-bath dynamics on N binary sites, shared by the cube and the spin models."""
