"""NumPy, PyOpenCL and PyTorch as peers, for peer_python.c. A missing one is left out."""

import functools
import importlib.util
from collections import namedtuple
from types import SimpleNamespace

Task = namedtuple("Task", "name call wait fetch in_buffer", defaults=(lambda: None, lambda: None, False))

UFUNCS = {"sum": "add", "product": "multiply", "min": "minimum", "max": "maximum",
          "and": "bitwise_and", "or": "bitwise_or", "xor": "bitwise_xor"}


def numpy_task(work):
    import numpy as np

    x, y = work.x, work.y
    ufunc = getattr(np, UFUNCS[work.op])
    if work.kind == "select":
        keep = np.frombuffer(work.segments, np.uint8) != 0
        kept = y[: np.count_nonzero(keep)]
        return Task("NumPy", lambda: np.compress(keep, x.ravel(), out=kept))
    if work.layout == "offsets" and work.kind == "reduce":
        starts = np.frombuffer(work.segments, np.uint32).astype(np.intp)
        if np.all(starts[1:] > starts[:-1]):  # reduceat has no empty segments
            return Task("NumPy", lambda: ufunc.reduceat(x.ravel(), starts[:-1], out=y))
    if work.layout not in ("flat", "axis"):
        return None
    if work.kind == "reduce":
        y = y.reshape(x.shape[0], x.shape[2])
        return Task("NumPy", lambda: ufunc.reduce(x, 1, y.dtype, y))
    y = y.reshape(x.shape)
    if work.reverse:
        x, y = x[:, ::-1], y[:, ::-1]
    if work.kind == "inclusive":
        return Task("NumPy", lambda: ufunc.accumulate(x, 1, y.dtype, y))

    def exclusive():
        ufunc.accumulate(x[:, :-1], 1, y.dtype, y[:, 1:])
        y[:, 0] = ufunc.identity

    return Task("NumPy", exclusive)


@functools.lru_cache(maxsize=None)
def pyopencl_kernel(context, kind, x_type, y_type):
    from pyopencl.reduction import ReductionKernel
    from pyopencl.scan import GenericScanKernel
    from pyopencl.tools import dtype_to_ctype

    x, y = f"__global {dtype_to_ctype(x_type)} *x", f"__global {dtype_to_ctype(y_type)} *y"
    if kind == "reduce":
        return ReductionKernel(context, y_type, "0", "a + b", "x[i]", x)
    result = "item" if kind == "inclusive" else "prev_item"
    return GenericScanKernel(context, y_type, arguments=f"{x}, {y}", input_expr="x[i]",
                             scan_expr="a + b", neutral="0",
                             output_statement=f"y[i] = {result};")


def pyopencl_task(work):
    import pyopencl as cl
    from pyopencl.array import Array

    queue_handle, x_handle, x_offset, y_handle, y_offset = work.device
    if work.layout != "flat" or work.kind == "select" or work.reverse or x_offset:
        return None
    # It is far behind everywhere, and takes seconds to compile each kernel, so a few must do.
    if work.op != "sum" or work.x.itemsize != 4 or work.y.itemsize != 4:
        return None
    queue = cl.CommandQueue.from_int_ptr(queue_handle)
    kernel = pyopencl_kernel(queue.context, work.kind, work.x.dtype, work.y.dtype)
    x = Array(queue, work.x.size, work.x.dtype, data=cl.Buffer.from_int_ptr(x_handle))
    y = Array(queue, work.y.size, work.y.dtype, data=cl.Buffer.from_int_ptr(y_handle))
    call = (lambda: kernel(x, out=y)) if work.kind == "reduce" else (lambda: kernel(x, y))
    return Task("PyOpenCL", call, queue.finish, in_buffer=True)


def torch_task(work):
    import torch

    functions = {("inclusive", "sum"): torch.cumsum, ("inclusive", "product"): torch.cumprod,
                 ("reduce", "sum"): torch.sum}
    function = functions.get((work.kind, work.op))
    if not function or work.layout not in ("flat", "axis") or work.reverse or not torch.cuda.is_available():
        return None
    # PyTorch has no arithmetic on wide unsigned types; the signed ones give the same bits.
    x, y = (a.view(f"i{a.itemsize}") if a.dtype.kind == "u" and a.itemsize > 1 else a for a in (work.x, work.y))
    host = torch.from_numpy(y)
    source = torch.from_numpy(x).cuda()
    result = function(source, 1, dtype=host.dtype)
    return Task("PyTorch", lambda: function(source, 1, dtype=host.dtype, out=result),
                torch.cuda.synchronize, lambda: host.copy_(result.ravel()))


def tasks_for(problem, shape, arrays, on_gpu, device):
    kind, op, x_type, y_type, layout, reverse = problem
    if op not in UFUNCS or not importlib.util.find_spec("numpy"):
        return []
    import numpy as np

    np.seterr(all="ignore")
    x, y = (np.frombuffer(a, t) for a, t in zip(arrays, (x_type, y_type)))
    work = SimpleNamespace(kind=kind, op=op, layout=layout, reverse=reverse, x=x.reshape(shape), y=y,
                          segments=arrays[2], device=device)
    makers = {"torch": torch_task} if on_gpu else {"numpy": numpy_task, "pyopencl": pyopencl_task}
    tasks = (make(work) for module, make in makers.items() if importlib.util.find_spec(module))
    return [task for task in tasks if task]
