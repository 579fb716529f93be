#ifndef GEN_SOURCE_FILE_H
#define GEN_SOURCE_FILE_H

#include "pscan.h"

/* Reads the file behind a program's --source; free() the text. */
pscan_status source_file_read(const char *path, char **text);

#endif
