#include "tuner/stored/winner_list.h"

#include "tuner/stored/db_status.h"

#include <stdlib.h>
#include <string.h>

static bool append(void *data, const db_winner *row)
{
    winner_list *list = data;
    if (!row->same_driver || !(row->time > 0))
        return true;
    db_winner *items = reallocarray(list->items, list->count + 1, sizeof *items);
    list->out_of_memory = !items;
    if (!items)
        return false;
    db_winner *w = &items[list->count++];
    list->items = items;
    *w = *row;
    w->key.problem = strdup(row->key.problem);
    w->key.shape = strdup(row->key.shape);
    w->variant = strdup(row->variant);
    list->out_of_memory = !w->key.problem || !w->key.shape || !w->variant;
    return !list->out_of_memory;
}

static int compare_problems(const db_case *a, const db_case *b)
{
    int order = strcmp(a->problem, b->problem);
    return order ? order : strcmp(a->shape, b->shape);
}

static int compare_winners(const void *first, const void *second)
{
    const db_case *a = &((const db_winner *)first)->key, *b = &((const db_winner *)second)->key;
    int order = compare_problems(a, b);
    return order ? order : (a->count > b->count) - (a->count < b->count);
}

pscan_status winner_list_read(winner_list *list, db_file *db, const db_device *device)
{
    winner_list_free(list);
    TRY(db_status(db, db_each_winner(db, device, append, list)));
    if (list->out_of_memory)
        return fail_no_memory();
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_winners);
    return PSCAN_OK;
}

void winner_list_free(winner_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free((void *)list->items[i].key.problem);
        free((void *)list->items[i].key.shape);
        free((void *)list->items[i].variant);
    }
    free(list->items);
    *list = (winner_list){0};
}

const db_winner *winner_list_find(const winner_list *list, db_case key)
{
    db_winner wanted = {.key = key};
    if (!list->count)
        return NULL;
    return bsearch(&wanted, list->items, list->count, sizeof wanted, compare_winners);
}

size_t winner_list_run(const winner_list *list, size_t first)
{
    size_t end = first;
    while (end < list->count && !compare_problems(&list->items[first].key, &list->items[end].key))
        end++;
    return end - first;
}
