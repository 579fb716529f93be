#ifndef TUNER_REPORT_H
#define TUNER_REPORT_H

#include "tuner/winner_list.h"

#include <stdio.h>

/* Writes one self-contained page about everything in the database. */
pscan_status report_write(db_file *db, const char *path);

/* Speed against size for one problem's winners, as inline SVG. */
void chart_write(FILE *page, const db_winner *winners, size_t count);

/* Writes a number of elements as 4K, 16M and the like. */
void write_count(FILE *page, uint64_t count);

#endif
