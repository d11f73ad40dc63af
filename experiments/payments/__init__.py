"""Paying participants, never twice."""
