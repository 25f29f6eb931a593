"""Which exchanges are stored, and how they are masked."""
