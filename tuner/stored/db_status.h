/* The outcome of a db_ call as a status, with the database's message. */
#ifndef TUNER_STORED_DB_STATUS_H
#define TUNER_STORED_DB_STATUS_H

#include "db/db.h"
#include "gen/error.h"

static inline pscan_status db_status(const db_file *db, bool ok)
{
    return ok ? PSCAN_OK : fail(PSCAN_ERROR_ARGUMENT, "%s", db->message);
}

#endif
