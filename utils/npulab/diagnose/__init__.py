"""Rules over a Profile, and the report."""
