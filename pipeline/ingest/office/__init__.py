"""What the readers of Word and PowerPoint files share."""
