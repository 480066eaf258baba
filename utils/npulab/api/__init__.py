"""The functions that a learner calls. `npulab` exports them."""
