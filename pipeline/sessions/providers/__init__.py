"""Model APIs behind one small Protocol. An adapter, and so its SDK, is imported only to make a call."""
