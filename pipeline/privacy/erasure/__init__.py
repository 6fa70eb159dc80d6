"""Takes one person out of each kind of file that the pipeline writes."""
