"""Requests into recipes: a pick, a /command or plain words. No model is called to understand one."""
