"""How the learned parts of `keypoints` are made."""
