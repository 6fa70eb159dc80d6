"""The individuals stage: agents that each stand for one real person, scored against them."""
