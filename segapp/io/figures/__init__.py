"""A picture of an image with its overlays and a scale bar, as PNG, SVG or PDF."""
