"""The road from a new policy to a submission: `lab new`, `lab check` and `lab pack`."""
