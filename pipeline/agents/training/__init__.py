"""The `models` stage: adapters trained by PPO, and agents distilled from an LLM."""
