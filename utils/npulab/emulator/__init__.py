"""Values on the CPU."""
