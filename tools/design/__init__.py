"""Aids for writing content: timelines, JSON Schemas and a starter pack."""
