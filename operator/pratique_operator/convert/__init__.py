"""Makes a ModelDeployment from a workload that already exists."""
