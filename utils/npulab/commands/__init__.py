"""One module a sub-command of `npulab`."""
