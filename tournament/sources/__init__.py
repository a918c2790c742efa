"""The Python source that a run keeps of each version of its policies."""
