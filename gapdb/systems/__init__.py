"""The grading methods: text in, typed records out, no database."""
