"""Stacking layers

This set has the calculations that you will do for every network that you ever build: shapes, costs
and receptive fields. Do it without `summary()`, which you will be writing for yourself.
"""

CONVENTIONS = """
Shapes are `(C, H, W)`, and a bias counts as a connection.
"""
