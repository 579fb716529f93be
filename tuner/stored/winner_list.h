/* A device's winners in memory, for the tuner's decisions and its tables. */
#ifndef TUNER_STORED_WINNER_LIST_H
#define TUNER_STORED_WINNER_LIST_H

#include "db/store.h"
#include "pscan.h"

typedef struct {
    db_winner *items; /* sorted by problem, shape and count; they own their strings */
    size_t count;
    bool out_of_memory;
} winner_list;

/* Reads those of the device's own driver, replacing what the list held. */
pscan_status winner_list_read(winner_list *list, db_file *db, const db_device *device);
void winner_list_free(winner_list *list);
const db_winner *winner_list_find(const winner_list *list, db_case key);

/* How many items from `first` on have its problem and shape. */
size_t winner_list_run(const winner_list *list, size_t first);

#endif
