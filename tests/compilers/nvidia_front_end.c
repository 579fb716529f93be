/* nvidia_front_end LIBRARY FILE OPTIONS: prints the PTX that the compiler in NVIDIA's OpenCL driver
 * makes of a file. The library needs neither the rest of the driver nor a GPU. */
#include "gen/source_file.h"
#include "pscan.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NvCliCompileProgram, which has no header. It returns 0 on success. */
typedef int compile_program(char **sources, unsigned count, const size_t *lengths,
                            const char *options, char **log, char **ptx);

static int complain(const char *message)
{
    fprintf(stderr, "%s\n", message ? message : "the compiler failed and left no log");
    return 1;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return complain("Usage: nvidia_front_end LIBRARY FILE OPTIONS");
    void *library = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
    compile_program *compile = library ? dlsym(library, "NvCliCompileProgram") : NULL;
    if (!compile)
        return complain(dlerror());

    char *source, *log = NULL, *ptx = NULL;
    if (source_file_read(argv[2], &source) != PSCAN_OK)
        return complain(pscan_error_message());
    size_t length = strlen(source);
    int failed = compile(&source, 1, &length, argv[3], &log, &ptx);
    free(source);
    return failed || !ptx ? complain(log) : fputs(ptx, stdout) < 0;
}
