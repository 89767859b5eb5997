"""Taught models: what they see of an image, how they learn, and their pipelines."""
