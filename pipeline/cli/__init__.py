"""The wikibake command."""
