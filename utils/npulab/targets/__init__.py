"""Launch in, Profile out."""
