"""Bringing labels from elsewhere into a project."""
