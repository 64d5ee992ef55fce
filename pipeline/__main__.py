"""`python -m pipeline` is the wikibake command."""

from pipeline.cli import main

main()
