"""Runs the benchmark inside this Python, so that its NumPy, PyOpenCL and PyTorch race as peers.

It takes the benchmark's arguments. With --python-peers, it names those peers instead, and fails
if they cannot be used.
"""

import ctypes
import importlib.util
import os
import re
import signal
import subprocess
import sys

HERE = os.path.dirname(os.path.realpath(__file__))


def load_bench() -> ctypes.PyDLL:
    # A Python may search its own folders first, as conda's does. But another ICD loader may have
    # other devices, and conda's stand-in for libgomp has no scans. So those of `bench` go first.
    listing = subprocess.check_output([os.path.join(HERE, "bench")], env=dict(os.environ, LD_TRACE_LOADED_OBJECTS="1"))
    for path in re.findall(r"lib(?:OpenCL|gomp)\.so\.1 => (.+) \(", os.fsdecode(listing)):
        ctypes.CDLL(path)
    # PyDLL keeps the interpreter's lock, which the calls back into Python need.
    return ctypes.PyDLL(os.path.join(HERE, "libbench_python.so"))


def name_peers() -> None:
    if not importlib.util.find_spec("numpy"):
        sys.exit(f"{sys.executable} has no NumPy, which all of Python's peers need")
    print(sys.executable, "is Python", sys.version.split()[0])
    for name in ("numpy", "pyopencl", "torch"):
        if importlib.util.find_spec(name):
            print(name, getattr(importlib.import_module(name), "__version__", ""))
    if "torch" in sys.modules and not sys.modules["torch"].cuda.is_available():
        print("PyTorch sees no GPU, and is left out")


def main() -> int:
    if sys.version_info < (3, 7):
        sys.exit("The benchmark needs Python 3.7 or later")
    bench = load_bench()
    if sys.argv[1:] == ["--python-peers"]:
        name_peers()
        return 0
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for main to return
    words = [os.fsencode(word) for word in sys.argv]
    return int(bench.main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words)))


if __name__ == "__main__":
    sys.exit(main())
