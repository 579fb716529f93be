/* A small call that suits one kernel, with data whose results are the same on every device. */
#ifndef RUNTIME_KNOWN_ANSWER_H
#define RUNTIME_KNOWN_ANSWER_H

#include "gen/request.h"
#include "host/host.h"

typedef struct {
    host_arrays call;
    void *memory[ARRAY_ROLES]; /* each array is `offsets` elements into this */
    size_t bytes[ARRAY_ROLES], offsets[ARRAY_ROLES];
} known_answer;

/* End with known_answer_free whatever the outcome. */
pscan_status known_answer_make(known_answer *k, const gen_request *request);
void known_answer_free(known_answer *k);

#endif
