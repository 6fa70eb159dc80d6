"""`creatorsim ask`: questions to an agent of a finished run."""
