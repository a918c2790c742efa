"""A seat played by hand on the embedded engine: run a program, take it back, keep the steps as a policy."""
