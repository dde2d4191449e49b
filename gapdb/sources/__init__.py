"""In: public datasets, quiz exports and the checks on both."""
