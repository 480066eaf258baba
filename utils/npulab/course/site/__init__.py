"""Builds the site: gather the pages, run their cells, stage a book a language, render, publish."""
