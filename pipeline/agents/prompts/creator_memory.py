"""What a `creagent` creator with a memory observes, and how notes on an agent are shown."""

EARNED = "My video {title} ({genre}) got {audience}."
NEXT_VIDEO = "What to make next, after {title} ({genre})"
NOTES = "Experts' notes on you: {notes}"
NOTES_LENGTH = 900
