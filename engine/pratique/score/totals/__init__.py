"""A model's recent answers, as sums that can be merged."""
