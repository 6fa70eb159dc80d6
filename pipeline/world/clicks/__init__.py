"""What an impression log tells of viewers: how position matters, and what they click."""
