"""Concept learning: which set of numbers were these examples drawn from?"""
