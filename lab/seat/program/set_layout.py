"""The layout of a set's hash table, which decides the order of a loop over it and which pickle does not keep.

The layout follows from all that was ever added and removed, so only a copy of CPython's table reproduces it.
"""

import ctypes
from collections.abc import Set
from typing import NamedTuple


class _Slot(ctypes.Structure):
    _fields_ = (("key", ctypes.c_void_p), ("hash", ctypes.c_ssize_t))


class _SetObject(ctypes.Structure):
    """The start of `PySetObject`."""

    _fields_ = (
        ("header", ctypes.c_byte * object.__basicsize__),
        ("fill", ctypes.c_ssize_t),  # slots with a member, or with the mark of a removed one
        ("used", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("table", ctypes.POINTER(_Slot)),
        ("hash", ctypes.c_ssize_t),
        ("finger", ctypes.c_ssize_t),  # where `pop` goes on
        ("small_table", _Slot * 8),
    )


_REMOVED = ctypes.c_void_p.in_dll(ctypes.pythonapi, "_PySet_Dummy").value
_allocate = ctypes.PYFUNCTYPE(ctypes.POINTER(_Slot), ctypes.c_size_t, ctypes.c_size_t)(
    ("PyMem_Calloc", ctypes.pythonapi)
)
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_Free", ctypes.pythonapi))


class SetLayout(NamedTuple):
    members: list[object]  # in the order of their slots
    table: bytes  # its addresses say only which slots are in use
    finger: int


def layout_of(members: Set[object]) -> SetLayout:
    fields = _SetObject.from_address(id(members))
    table = ctypes.string_at(fields.table, (fields.mask + 1) * ctypes.sizeof(_Slot))
    return SetLayout(list(members), table, fields.finger)


def arrange(members: Set[object], layout: SetLayout) -> None:
    """Lay a set out as the one that it is a copy of, unless hashes differ, as those made from addresses do."""
    words = memoryview(bytearray(layout.table)).cast("q")  # a key and a hash for each slot
    taken = [index for index in range(0, len(words), 2) if words[index]]
    filled = [index for index in taken if words[index + 1] != -1]  # no member's hash is -1
    if [words[index + 1] for index in filled] != list(map(hash, layout.members)):
        return
    own = {member: member for member in members}  # Pickle may make two objects of one number.
    addresses = [id(own.get(member)) for member in layout.members]
    if sorted(addresses) != sorted(map(id, members)):  # The table must own each member just once.
        raise ValueError("a set's members changed on the way")
    for index in taken:
        words[index] = _REMOVED or 0
    for index, address in zip(filled, addresses, strict=True):
        words[index] = address

    fields, size = _SetObject.from_address(id(members)), len(words) // 2
    small = len(fields.small_table)
    table = fields.small_table if size == small else _allocate(size, ctypes.sizeof(_Slot))
    if not table:
        raise MemoryError
    if fields.mask + 1 > small:
        _free(fields.table)
    ctypes.memmove(table, words.tobytes(), words.nbytes)
    fields.table, fields.mask, fields.fill, fields.finger = table, size - 1, len(taken), layout.finger
