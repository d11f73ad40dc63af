"""Collecting data: studies, tasks, chain routing and export."""
