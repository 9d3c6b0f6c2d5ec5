"""The dental report."""
