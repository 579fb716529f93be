/* Runs tests/bench/peers.py in this process, so that its calls share the race and the clock. */
#include <Python.h>

#include "gen/problem.h"
#include "tests/bench/peer.h"

static const char script[] = {
#include "tests/bench/peers.py.inc"
};

static pscan_status run_member(void *task, const char *member)
{
    PyObject *result = PyObject_CallMethod(task, member, NULL);
    if (!result)
        PyErr_Print();
    Py_XDECREF(result);
    return result ? PSCAN_OK : PSCAN_ERROR_UNSUPPORTED;
}

static pscan_status call_task(void *task)
{
    return run_member(task, "call");
}

static pscan_status wait_for_task(void *task)
{
    return run_member(task, "wait");
}

static pscan_status fetch_result(void *task)
{
    return run_member(task, "fetch");
}

static void release_task(void *task)
{
    Py_DECREF((PyObject *)task);
}

static PyObject *view_of(const void *array, size_t bytes)
{
    return PyMemoryView_FromMemory((char *)(array ? array : ""), array ? (Py_ssize_t)bytes : 0,
                                   PyBUF_WRITE);
}

/* NumPy's spelling of a type. */
static PyObject *dtype_of(pscan_type type)
{
    int family = type_is_float(type) ? 'f' : type_is_signed(type) ? 'i' : 'u';
    return PyUnicode_FromFormat("%c%u", family, type_table[type].bytes);
}

size_t python_peers(const peer_work *work, peer_task *tasks)
{
    if (!Py_IsInitialized()) {
        Py_InitializeEx(0);
        PyRun_SimpleString(script);
    }
    const pscan_problem *p = work->problem;
    const pscan_args *args = work->args;
    PyObject *found = PyObject_CallMethod(
        PyImport_AddModule("__main__"), "tasks_for", "(ssNNsi)(nnn)(NNN)i(NNnNn)",
        kind_name(p->kind), op_name(p->op), dtype_of(p->input), dtype_of(p->output),
        layout_name(p->layout), p->reverse, work->outer, work->count, work->inner,
        view_of(work->input, work->input_bytes), view_of(work->output, work->output_bytes),
        view_of(work->segments, work->segment_bytes), work->on_gpu, PyLong_FromVoidPtr(work->queue),
        PyLong_FromVoidPtr(args->input.buffer), args->input.offset,
        PyLong_FromVoidPtr(args->output.buffer), args->output.offset);
    if (!found) {
        PyErr_Print();
        return 0;
    }
    Py_ssize_t count = PyList_Size(found);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *task = Py_NewRef(PyList_GetItem(found, i));
        tasks[i] =
            (peer_task){.name = PyUnicode_AsUTF8(PyTuple_GetItem(task, 0)),
                        .data = task,
                        .call = call_task,
                        .wait = wait_for_task,
                        .fetch = fetch_result,
                        .release = release_task,
                        .result = PyObject_IsTrue(PyTuple_GetItem(task, 4)) ? RESULT_IN_BUFFER
                                                                            : RESULT_ON_HOST};
    }
    Py_DECREF(found);
    return (size_t)count;
}
