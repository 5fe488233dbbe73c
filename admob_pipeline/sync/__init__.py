"""One sync, its repetition with --watch, and what follows each."""
