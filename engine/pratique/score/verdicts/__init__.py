"""From sums to estimates, risks and a verdict."""
