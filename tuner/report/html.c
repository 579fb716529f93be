#include "tuner/report/html.h"

#include <inttypes.h>
#include <string.h>

void write_text(FILE *page, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&'\"", *text))
            fprintf(page, "&#%d;", *text);
        else
            fputc(*text, page);
    }
}

void write_count(FILE *page, uint64_t count)
{
    const char *unit = " KMG";
    for (; count >= 1024 && count % 1024 == 0 && unit[1]; unit++)
        count /= 1024;
    fprintf(page, "%" PRIu64 "%.*s", count, *unit != ' ', unit);
}
