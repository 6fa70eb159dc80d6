"""What a run starts from, and the rules by which its platform moves."""
