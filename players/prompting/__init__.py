"""The parts of the prompt policy: what the model is told, and how its reply is read."""
