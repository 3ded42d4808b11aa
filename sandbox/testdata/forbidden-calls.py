"""Prints whether each harmless use of a guarded system call was refused."""
import ctypes
import os

libc = ctypes.CDLL(None, use_errno=True)
CLONE_NEWUSER = 0x10000000
SIGCHLD = 17
AF_VSOCK = 40


def clone_into_user_namespace():
    stack = ctypes.create_string_buffer(65536)
    top = ctypes.c_void_p(ctypes.addressof(stack) + len(stack))
    return libc.clone(libc._exit, top, CLONE_NEWUSER | SIGCHLD, None)


calls = {
    "clone": clone_into_user_namespace,
    "unshare": lambda: libc.unshare(CLONE_NEWUSER),
    "mount": lambda: libc.mount(b"tmpfs", b"/tmp", b"tmpfs", 0, None),
    "chroot": lambda: libc.chroot(b"/tmp"),
    "setuid": lambda: libc.setuid(0),
    "vsock": lambda: libc.socket(AF_VSOCK, 1, 0),
    "ptrace": lambda: libc.ptrace(0, 0, None, None),
}
for name, call in calls.items():
    print(name, "refused" if call() == -1 else "allowed", flush=True)
os._exit(0)
