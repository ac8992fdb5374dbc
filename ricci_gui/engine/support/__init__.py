"""What every layer uses: arrays, errors, values, parameters, jobs and their costs, and caches."""
