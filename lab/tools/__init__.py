"""What an author does with a policy or a run besides playing it. Every view calls these."""
