"""Small_YouTube: the sample of creators, videos and users."""
