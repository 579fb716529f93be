/* Memory for timed work. */
#ifndef TUNER_MEASURE_PAGES_H
#define TUNER_MEASURE_PAGES_H

#include <limits.h>
#include <malloc.h>

/* From then on, freed arrays stay with the process, since fresh pages cost more than scans do. */
static inline void keep_freed_pages(void)
{
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

#endif
