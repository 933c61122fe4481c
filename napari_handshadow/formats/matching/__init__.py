"""Which labels belong to which image."""
