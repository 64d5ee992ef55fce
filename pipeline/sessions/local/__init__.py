"""The embedded model: fetched once, and run in this process by llama.cpp."""
