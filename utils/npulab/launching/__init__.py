"""A launch in the learner's own process: seeing it, and making plain data of it."""
