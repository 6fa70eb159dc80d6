"""What a viewer does with an item: the probability of a click, and the length of a watch."""
