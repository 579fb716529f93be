/* Speed against size for one problem's winners, as inline SVG. */
#ifndef TUNER_REPORT_CHART_H
#define TUNER_REPORT_CHART_H

#include "db/db.h"

#include <stdio.h>

void chart_write(FILE *page, const db_winner *winners, size_t count);

#endif
