#ifndef TUNER_REPORT_REPORT_H
#define TUNER_REPORT_REPORT_H

#include "db/db.h"
#include "pscan.h"

/* Writes one self-contained page about everything in the database. */
pscan_status report_write(db_file *db, const char *path);

#endif
