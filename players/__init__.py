"""What is submitted to the league: the harness, helpers for reading observations, and the baselines."""
