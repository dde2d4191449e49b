"""Users' files: quiz exports, answer keys and returned mark sheets."""
