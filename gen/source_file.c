#include "gen/source_file.h"

#include "gen/error.h"
#include "gen/problem.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pscan_status read_text(FILE *file, const char *path, char *text)
{
    size_t length = fread(text, 1, MAX_SOURCE_BYTES + 1, file);
    if (ferror(file))
        return fail(PSCAN_ERROR_ARGUMENT, "%s: %s", path, strerror(errno));
    if (length > MAX_SOURCE_BYTES)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: longer than the limit of %d bytes", path,
                    MAX_SOURCE_BYTES);
    if (strlen(text) != length)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: holds NUL bytes; save it as UTF-8 text", path);
    return PSCAN_OK;
}

pscan_status source_file_read(const char *path, char **text)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(PSCAN_ERROR_ARGUMENT, "%s: %s", path, strerror(errno));
    *text = calloc(MAX_SOURCE_BYTES + 2, 1);
    pscan_status status = *text ? read_text(file, path, *text) : fail_no_memory();
    fclose(file);
    return status;
}
