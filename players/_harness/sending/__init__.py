"""Turns a function or a module of the author's into a program.

FLE's evaluator is not quite Python: it drops decorators, keyword defaults and names with an underscore, for example.
So the program hands the source to `exec`, in one real module for each file, and the evaluator sees only plain calls.
"""
