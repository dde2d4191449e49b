"""Final marks, teachers' decisions, key edits and the exports of marks."""
