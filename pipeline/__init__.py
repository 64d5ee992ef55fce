"""wikibake: make for a knowledge base."""

__version__ = "0.1.0"
