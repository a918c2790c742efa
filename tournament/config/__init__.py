"""A tournament's settings: the model, its TOML file, and validation."""
