/* Runs the templates. A variant is text: "algorithm=chained,block_size=1,chunk=16384,...",
 * with the algorithm first and the other parameters in alphabetical order. */
#ifndef GEN_GENERATOR_H
#define GEN_GENERATOR_H

#include "gen/recipe.h"
#include "gen/request.h"

enum { VARIANT_BYTES = 320 };

typedef struct {
    size_t count;
    char (*items)[VARIANT_BYTES]; /* free() it */
} variant_list;

/* One thread at a time may use a generator. */
typedef struct generator generator;

pscan_status generator_open(generator **out);
void generator_close(generator *gen);

/* Where a search starts: the default variant first, then enough others to show every algorithm
 * and every word that a parameter can be. */
pscan_status generator_starts(generator *gen, const gen_request *request, variant_list *out);

/* Every valid variant. */
pscan_status generator_space(generator *gen, const gen_request *request, variant_list *out);

/* The valid variants one step away in one parameter. */
pscan_status generator_neighbours(generator *gen, const gen_request *request, const char *variant,
                                  variant_list *out);

/* Fills in what `wish` leaves open ("" gives the default variant), or names the rule that it
 * breaks, with PSCAN_ERROR_ARGUMENT. */
pscan_status generator_complete(generator *gen, const gen_request *request, const char *wish,
                                char variant[VARIANT_BYTES]);

/* The valid variant nearest to one that was made for another problem. */
pscan_status generator_adapt(generator *gen, const gen_request *request, const char *model,
                             char variant[VARIANT_BYTES]);

/* Checks a complete variant against the rules and emits it. End with recipe_free. */
pscan_status generator_emit(generator *gen, const gen_request *request, const char *variant,
                            recipe *out);

/* The user's source with one kernel, which writes a custom type's size and alignment as two u64. */
pscan_status generator_probe(generator *gen, const gen_request *request, recipe *out);

#endif
