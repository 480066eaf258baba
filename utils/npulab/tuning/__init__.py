"""Finds better settings for a launch by trying them: compiler, pipe model, emulator."""
