/* Winners as a table on stdout. */
#ifndef TUNER_REPORT_TABLE_H
#define TUNER_REPORT_TABLE_H

#include "tuner/stored/winner_list.h"

/* `count` winners of one problem and shape. */
void table_print(const db_winner *winners, size_t count);

/* Every device's winners, for --show. */
pscan_status table_show(db_file *db);

#endif
