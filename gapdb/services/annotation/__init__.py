"""Gap annotation and vetting."""
