"""Chapters and solutions."""
