"""Marks by textual entailment over dependency arcs (Basak, Naskar and Gelbukh)."""
