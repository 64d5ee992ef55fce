"""`check`: what is wrong with a project's settings, recipes, skills and pages. No model is called."""
