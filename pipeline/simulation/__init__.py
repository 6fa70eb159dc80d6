"""The engine and its components, which see no file or framework, and `runs`, which does."""
