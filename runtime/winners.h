/* A device's winners, read once from the databases, and the search for the best fit. */
#ifndef RUNTIME_WINNERS_H
#define RUNTIME_WINNERS_H

#include "runtime/device.h"

typedef struct {
    char *problem, *variant;
    shape shape;
    uint64_t count, source_hash;
    double host_time, device_time; /* microseconds for host arrays; 0 where not measured */
    bool same_driver;
    bool restricted; /* chosen under --algorithm, so perhaps slow: no other problem borrows it */
    unsigned file;   /* index into winner_table.paths */
} winner;

typedef struct {
    winner *items;
    size_t count, capacity;
    unsigned file_count;
    char paths[2][PATH_MAX];
    char remarks[1024]; /* why a database was passed over */
    bool named;         /* paths[0] was asked for, rather than a standard place */
    bool out_of_memory;
} winner_table;

/* database is as for pscan_open. Fails only for lack of memory; end with winners_free. */
pscan_status winners_load(winner_table *table, const db_device *device, const char *database);
void winners_free(winner_table *table);

enum { TOO_FAR = 1 << 20 };

/* How badly the winner of another, named problem is likely to suit ours: from 1 to TOO_FAR, which
 * is not worth borrowing. */
unsigned problem_distance(const pscan_problem *ours, const char *name);

/* The winner of exactly this case under this driver, else NULL. */
const winner *winners_own(const winner_table *table, const char *problem, shape which,
                          uint64_t count);

/* The winner for this request, else the nearest one worth borrowing, else NULL. */
const winner *winners_find(const winner_table *table, const gen_request *request);

#endif
