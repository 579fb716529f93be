/* What the tuner writes to a database and asks of it. Each write is a transaction of its own. */
#ifndef DB_STORE_H
#define DB_STORE_H

#include "db/db.h"

typedef struct {
    const char *variant, *status, *message;
    uint64_t source_hash;
    double time;
} db_trial;

/* The best time reached with one algorithm, or with one value of a parameter. */
typedef struct {
    const char *name, *value;
    uint64_t count;
    double share_of_best; /* of the speed */
} db_score;

/* Adds the device if it is new. A copy speed of 0 keeps the stored one. */
bool db_put_device(db_file *db, const db_device *device, double copy_gbps);
bool db_put_trials(db_file *db, const db_device *device, const db_case *key, const db_trial *trials,
                   size_t count);
bool db_put_winner(db_file *db, const db_device *device, const db_winner *winner,
                   const char *source);
bool db_forget_trials(db_file *db, const db_device *device, const db_case *key);

/* Brings in all of another database; where both have a row, the later one stays. */
bool db_merge(db_file *db, db_file *other, unsigned *winners);

bool db_each_device(db_file *db,
                    bool (*visit)(void *data, const db_device *device, double copy_gbps),
                    void *data);
bool db_each_trial(db_file *db, const db_device *device, const db_case *key,
                   bool (*visit)(void *data, const db_trial *trial), void *data);

typedef bool (*score_visitor)(void *data, const db_score *score);

/* At the size at which the most algorithms were tried, the fastest first. key->count is unused. */
bool db_algorithm_scores(db_file *db, const db_device *device, const db_case *key,
                         score_visitor visit, void *data);

/* Within the winner's algorithm, for the parameters that were tried with several values. */
bool db_parameter_scores(db_file *db, const db_device *device, const db_case *key,
                         score_visitor visit, void *data);

#endif
