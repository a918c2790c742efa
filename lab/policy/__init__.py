"""Policies as local processes: finding their code, running them, and telling the user when they fail.

Nothing here imports `players`: in an author's folder that name may be the author's own package.
"""
