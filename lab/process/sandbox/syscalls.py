"""A seccomp filter that lets a process compute, read and talk on the descriptors it has, and nothing else.

Landlock guards opening files. It leaves UDP and Unix sockets, `chmod` and much more, so this lists what is allowed.
"""

import ctypes
import errno
import os
import platform
import struct

PROCESSORS = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # with their AUDIT_ARCH values

# Each call's number on those two processors, or None where it has none.
# fmt: off
_HARMLESS = {
    # Descriptors that the process already has
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66), "pread64": (17, 67), "lseek": (8, 62),
    "close": (3, 57), "recvfrom": (45, 207), "sendto": (44, 206), "poll": (7, None), "ppoll": (271, 73),
    "select": (23, None), "pselect6": (270, 72),
    # Looking at files
    "stat": (4, None), "lstat": (6, None), "fstat": (5, 80), "newfstatat": (262, 79), "statx": (332, 291),
    "access": (21, None), "faccessat": (269, 48), "faccessat2": (439, 439), "readlink": (89, None),
    "readlinkat": (267, 78), "getdents64": (217, 61), "getcwd": (79, 17),
    # Memory
    "brk": (12, 214), "mmap": (9, 222), "mremap": (25, 216), "munmap": (11, 215), "mprotect": (10, 226),
    "madvise": (28, 233),
    # Threads
    "futex": (202, 98), "set_robust_list": (273, 99), "rseq": (334, 293), "sched_yield": (24, 124),
    "sched_getaffinity": (204, 123), "exit": (60, 93), "exit_group": (231, 94),
    # Its own signals and timers
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139), "sigaltstack": (131, 132),
    "restart_syscall": (219, 128), "setitimer": (38, 103), "getitimer": (36, 102), "alarm": (37, None),
    # Time, chance and identity
    "clock_gettime": (228, 113), "clock_getres": (229, 114), "clock_nanosleep": (230, 115), "nanosleep": (35, 101),
    "gettimeofday": (96, 169), "time": (201, None), "times": (100, 153), "getrusage": (98, 165),
    "getrandom": (318, 278), "getpid": (39, 172), "gettid": (186, 178), "getuid": (102, 174), "geteuid": (107, 175),
    "getgid": (104, 176), "getegid": (108, 177), "uname": (63, 160), "sysinfo": (99, 179),
}
_JUDGED_BY_ARGUMENT = {
    "open": (2, None), "openat": (257, 56), "fcntl": (72, 25), "clone": (56, 220), "clone3": (435, 435),
    "kill": (62, 129), "tgkill": (234, 131),
}
# fmt: on

_CLONE_THREAD = 0x10000
_F_SETFL = 4  # Later fcntl commands take locks and have signals sent.
_CHANGING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

# Classic BPF, which reads a `struct seccomp_data`.
_INSTRUCTION = struct.Struct("HBBI")  # code, instructions to skip if true and if false, operand
_LOAD, _EQUALS, _EXCEEDS, _HAS_ANY_OF, _RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
_NUMBER_AT, _PROCESSOR_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _DENY, _UNKNOWN = 0x7FFF0000, 0x50000 | errno.EACCES, 0x50000 | errno.ENOSYS

_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 22, 38, 2

_Code = list[tuple[int, int, int, int]]


def kernel_has_filters() -> bool:
    """Such a kernel gets as far as finding that there is no filter at address 0."""
    return _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, 0) == errno.EFAULT


def install_filter() -> None:
    """For good, on this thread and those that it starts. A denied call raises `PermissionError`."""
    code = _filter(platform.machine(), os.getpid())
    instructions = ctypes.create_string_buffer(b"".join(_INSTRUCTION.pack(*line) for line in code))
    program = ctypes.create_string_buffer(struct.pack("HP", len(code), ctypes.addressof(instructions)))
    error = _prctl(_PR_SET_NO_NEW_PRIVS, 1) or _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))
    if error:
        raise OSError(error, f"seccomp: {os.strerror(error)}")


def _filter(processor: str, pid: int) -> _Code:
    verdicts = {name: _verdict(_ALLOW) for name in _HARMLESS} | {
        "open": _by_argument(1, _HAS_ANY_OF, _CHANGING, _DENY, _ALLOW),
        "openat": _by_argument(2, _HAS_ANY_OF, _CHANGING, _DENY, _ALLOW),
        "fcntl": _by_argument(1, _EXCEEDS, _F_SETFL, _DENY, _ALLOW),
        "clone": _by_argument(0, _HAS_ANY_OF, _CLONE_THREAD, _ALLOW, _DENY),
        "clone3": _verdict(_UNKNOWN),  # A filter cannot see its flags. The C library then tries `clone`.
        "kill": _by_argument(0, _EQUALS, pid, _ALLOW, _DENY),
        "tgkill": _by_argument(0, _EQUALS, pid, _ALLOW, _DENY),
    }
    column = list(PROCESSORS).index(processor)
    code = [(_LOAD, 0, 0, _PROCESSOR_AT), (_EQUALS, 1, 0, PROCESSORS[processor]), *_verdict(_DENY)]
    code.append((_LOAD, 0, 0, _NUMBER_AT))
    for name, numbers in (_HARMLESS | _JUDGED_BY_ARGUMENT).items():
        if (number := numbers[column]) is not None:
            code += [(_EQUALS, 0, len(verdicts[name]), number), *verdicts[name]]
    return code + _verdict(_DENY)


def _verdict(verdict: int) -> _Code:
    return [(_RETURN, 0, 0, verdict)]


def _by_argument(index: int, test: int, operand: int, if_true: int, if_false: int) -> _Code:
    """Tests the argument's low 32 bits, which are all that the kernel reads of these."""
    return [(_LOAD, 0, 0, _ARGUMENTS_AT + 8 * index), (test, 0, 1, operand), *_verdict(if_true), *_verdict(if_false)]


def _prctl(option: int, first: int, second: int = 0) -> int:
    """The error number, or 0."""
    libc = ctypes.CDLL(None, use_errno=True)
    return ctypes.get_errno() if libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))) else 0
