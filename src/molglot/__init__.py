"""Train and test molecule-language models."""
