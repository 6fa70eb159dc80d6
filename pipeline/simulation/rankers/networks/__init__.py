"""The parts of the neural rankers that need torch."""
