/* Runs tests/bench/peers.py in this process, so that its calls share the race and the clock.
 * It keeps to the stable ABI, so that one build loads into any Python from 3.7 on. */
#define Py_LIMITED_API 0x03070000
#include <Python.h>

#include "gen/problem.h"
#include "tests/bench/peer.h"

/* The headers hide it below 3.11, though they show the function that takes it. */
#ifndef PyBUF_WRITE
#define PyBUF_WRITE 0x200
#endif

static const char script[] = {
#include "tests/bench/peers.py.inc"
};

static pscan_status run_member(void *task, const char *member)
{
    PyObject *result = PyObject_CallMethod(task, member, NULL);
    if (!result)
        PyErr_Print();
    Py_DecRef(result);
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
    Py_DecRef(task);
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

static PyObject *load_script(void)
{
    Py_InitializeEx(0); /* does nothing if it is Python that runs the benchmark */
    PyObject *code = Py_CompileString(script, "peers.py", Py_file_input);
    PyObject *module = code ? PyImport_ExecCodeModule("peers", code) : NULL;
    if (!module)
        PyErr_Print();
    Py_DecRef(code);
    return module;
}

size_t python_peers(const peer_work *work, peer_task *tasks)
{
    static PyObject *module;
    if (!module)
        module = load_script();
    if (!module)
        return 0;
    const pscan_problem *p = work->problem;
    const pscan_args *args = work->args;
    PyObject *found = PyObject_CallMethod(
        module, "tasks_for", "(ssNNsi)(nnn)(NNN)i(NNnNn)", kind_name(p->kind), op_name(p->op),
        dtype_of(p->input), dtype_of(p->output), layout_name(p->layout), p->reverse, work->outer,
        work->count, work->inner, view_of(work->input, work->input_bytes),
        view_of(work->output, work->output_bytes), view_of(work->segments, work->segment_bytes),
        work->on_gpu, PyLong_FromVoidPtr(work->queue), PyLong_FromVoidPtr(args->input.buffer),
        args->input.offset, PyLong_FromVoidPtr(args->output.buffer), args->output.offset);
    if (!found) {
        PyErr_Print();
        return 0;
    }
    Py_ssize_t count = PyList_Size(found);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *task = PySequence_GetItem(found, i);
        const char *name = "Python";
        PyArg_Parse(PyTuple_GetItem(task, 0), "s", &name);
        tasks[i] =
            (peer_task){.name = name,
                        .data = task,
                        .call = call_task,
                        .wait = wait_for_task,
                        .fetch = fetch_result,
                        .release = release_task,
                        .result = PyObject_IsTrue(PyTuple_GetItem(task, 4)) ? RESULT_IN_BUFFER
                                                                            : RESULT_ON_HOST};
    }
    Py_DecRef(found);
    return (size_t)count;
}
