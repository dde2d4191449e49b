"""The default method: judge each key point of the reference, then add up."""
