"""Calls libpscan through ctypes, on a NumPy array and on a PyOpenCL array.

The loader must find the library: run ldconfig after installing, or set LD_LIBRARY_PATH.
"""

import ctypes as c

import numpy as np
import pyopencl as cl
import pyopencl.array

lib = c.CDLL("libpscan.so.0")
lib.pscan_error_message.restype = c.c_char_p
PSCAN_EXCLUSIVE, PSCAN_I32, PSCAN_I64 = 1, 5, 7


def fields(kind, names):
    return [(name, kind) for name in names.split()]


class Problem(c.Structure):
    _fields_ = [
        *fields(c.c_int, "kind op input output accumulator layout segment_type"),
        *fields(c.c_bool, "reverse reassociate"),
        ("source", c.c_char_p),
        ("hooks", c.c_uint),
        ("value_size", c.c_size_t),
        ("parameters", c.c_char_p),
        ("reserved", c.c_uint64 * 8),
    ]


class Array(c.Structure):
    _fields_ = [("buffer", c.c_void_p), ("offset", c.c_size_t)]


class Args(c.Structure):
    _fields_ = [
        ("count", c.c_size_t),
        *fields(Array, "input output"),
        ("init", c.c_void_p),
        *fields(Array, "device_init total"),
        *fields(c.c_size_t, "outer inner"),
        ("segments", Array),
        ("segment_count", c.c_size_t),
        ("gates", Array),
        ("extra", c.c_void_p),
        ("extra_count", c.c_size_t),
        *fields(Array, "device_count output_count"),
        ("reserved", c.c_uint64 * 8),
    ]


def check(status):
    if status:
        raise RuntimeError(lib.pscan_error_message().decode())


def handle(opencl_object):
    return c.c_void_p(opencl_object.int_ptr)


def array_of(a):
    return Array(handle(a.base_data), a.offset // a.dtype.itemsize)


queue = cl.CommandQueue(cl.create_some_context(interactive=False))
ps, plan = c.c_void_p(), c.c_void_p()
check(lib.pscan_open(handle(queue.context), handle(queue.device), None, c.byref(ps)))
problem = Problem(kind=PSCAN_EXCLUSIVE, input=PSCAN_I32, output=PSCAN_I64)
check(lib.pscan_plan_create(ps, c.byref(problem), c.byref(plan)))

x, y = np.arange(1, 7, dtype=np.int32), np.empty(6, np.int64)
check(lib.pscan_run(plan, c.c_void_p(x.ctypes.data), c.c_void_p(y.ctypes.data), c.c_size_t(x.size), None, None))
print("NumPy:", *y)

x, y = cl.array.to_device(queue, x)[2:], cl.array.empty(queue, 4, np.int64)
args = Args(count=x.size, input=array_of(x), output=array_of(y))
check(lib.pscan_enqueue(plan, handle(queue), c.byref(args), 0, None, None))
print("PyOpenCL:", *y.get())

lib.pscan_plan_destroy(plan)
lib.pscan_close(ps)

# Prints: NumPy: 0 1 3 6 10 15
# Prints: PyOpenCL: 0 3 7 12
