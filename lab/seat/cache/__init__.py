"""Reuse of steps on the embedded engine, within a run and between runs.

A step's key is a digest of the installed code, the seat's spec, every earlier request *and its outcome*, and the step's
own request. So whatever a policy is told, reused or not, is the history of one world that was really played.

A seat has no world until it asks for a step that is not stored. A world then plays the earlier steps again, and each
must give the stored outcome to the byte. If one does not, the seat is lost: it never goes on in another world than the
one that its policy knows.
"""
