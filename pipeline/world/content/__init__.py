"""What items are about, and how long they last."""
