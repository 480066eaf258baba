"""Workspace, labs, grading and the site."""
