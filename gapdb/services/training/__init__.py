"""Fits the learned parts of `keypoints`."""
