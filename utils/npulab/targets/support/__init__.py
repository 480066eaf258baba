"""What the targets share, and the choice among them."""
