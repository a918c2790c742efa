"""Earlier versions of a policy: listing them, and playing one from a copy of its project in the cache."""
