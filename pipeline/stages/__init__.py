"""The work of each stage that build.py runs in order."""
