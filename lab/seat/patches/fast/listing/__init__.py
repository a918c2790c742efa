"""The second half of FLE's `get_entities`, for the embedded engine's descriptions: models, groups and the last filter.

FLE's own half validates every field of every entity, and compares each belt with every other.
"""
