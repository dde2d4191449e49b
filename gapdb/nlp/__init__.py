"""Parsing, triples, word vectors, word relations and the entailment model."""
