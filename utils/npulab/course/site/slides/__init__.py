"""Each chapter's slides: a deck written for it, with code and pictures taken from its cells."""
