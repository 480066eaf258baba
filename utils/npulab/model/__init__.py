"""The pipe model."""
