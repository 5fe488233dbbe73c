"""What is in the raw tables of the shared builds. Each case has an account of its own."""
