/* Text and numbers in a page. */
#ifndef TUNER_REPORT_HTML_H
#define TUNER_REPORT_HTML_H

#include <stdint.h>
#include <stdio.h>

/* Escapes what HTML would read as markup. */
void write_text(FILE *page, const char *text);

/* Writes a number of elements as 4K, 16M and the like. */
void write_count(FILE *page, uint64_t count);

#endif
