"""What a policy read as it played, which decides whether its stored matches still count."""
