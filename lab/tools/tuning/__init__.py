"""Searches a policy's parameters, and confirms the best values on seeds that the search never saw."""
