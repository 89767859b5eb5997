"""Plots as SVG, which the report embeds and the window paints."""
