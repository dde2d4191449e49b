"""The local web app; no logic of its own."""
