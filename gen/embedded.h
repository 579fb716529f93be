/* The templates and the Lua code, compiled in by gen/embed.lua. */
#ifndef GEN_EMBEDDED_H
#define GEN_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *path; /* as in the source tree; NULL ends the table */
    const char *text; /* NUL-terminated */
    size_t length;
} embedded_file;

extern const embedded_file embedded_files[];

/* NULL if there is no such file. */
const embedded_file *embedded_find(const char *path);

#endif
