#include "tuner/search/job_list.h"

#include "gen/error.h"
#include "gen/source_file.h"
#include "tuner/search/catalogue.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Up to the first class that is well past the caches, as far as memory allows. */
static unsigned classes_with_room(const session *s, const pscan_problem *p)
{
    const device_info *d = &s->device;
    uint64_t host_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t room = MIN(d->max_buffer_bytes / 2, MIN(d->memory_bytes, host_bytes / 2) / 12);
    uint64_t widest = MAX(type_bytes(p, p->input), type_bytes(p, p->output));
    uint64_t enough = d->limits.is_cpu ? 2 * d->limits.cache_bytes : 256 << 20;
    unsigned classes = 1;
    for (unsigned k = 1; k + 1 < SIZE_CLASS_COUNT; k++) {
        uint64_t bytes = size_class_elements(p, k) * widest;
        if (bytes > room || k > size_class_of(p, s->options->largest))
            break;
        classes |= 1U << k;
        if (k >= FIRST_LARGE_CLASS && bytes + widest > enough)
            break;
    }
    return classes;
}

typedef struct {
    session *s;
    job_list *jobs;
    const char *source;
    bool named; /* by the user, so that a problem that cannot be tuned is an error */
} lister;

static pscan_status describe_job(session *s, job *j)
{
    char variant[VARIANT_BYTES];
    gen_request generic = job_request(s, j, 0, s->options->algorithm);
    problem_name(&j->problem, j->name);
    pscan_status status = generator_complete(s->generator, &generic, "", variant);
    generic.only = NULL;
    if (!status)
        status = generator_complete(s->generator, &generic, "", variant);
    if (status)
        return fail(status, "%s: %s", j->name, pscan_error_message());
    j->default_hash = job_source_hash(s, j, variant);
    j->classes = classes_with_room(s, &j->problem);
    return PSCAN_OK;
}

static bool is_listed(const job_list *jobs, const job *j)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->items[i].shape == j->shape && strcmp(jobs->items[i].name, j->name) == 0)
            return true;
    return false;
}

static pscan_status add_job(const lister *l, const char *name, shape which)
{
    job j = {.shape = which};
    TRY(problem_parse(name, l->source, NULL, &j.problem));
    pscan_status status = describe_job(l->s, &j);
    job *items = NULL;
    if (!status && !is_listed(l->jobs, &j)) {
        items = reallocarray(l->jobs->items, l->jobs->count + 1, sizeof j);
        status = items ? PSCAN_OK : fail_no_memory();
    }
    if (items) {
        items[l->jobs->count++] = j;
        l->jobs->items = items;
    } else {
        problem_free(&j.problem);
    }
    return status;
}

static pscan_status add_problem(void *data, const char *name)
{
    const lister *l = data;
    pscan_problem given;
    TRY(problem_parse_words(name, &given));
    bool axis = layout_table[given.layout].has_axis, any = false;
    pscan_status status = PSCAN_OK;
    for (shape which = 0; which < SHAPE_COUNT; which++) {
        if (axis == (which == SHAPE_FLAT))
            continue;
        status = add_job(l, name, which);
        if (status == PSCAN_ERROR_MEMORY || status == PSCAN_ERROR_BUILD)
            return status;
        any |= !status;
    }
    return any || !l->named ? PSCAN_OK : status;
}

pscan_status job_list_make(session *s, job_list *jobs)
{
    const tune_options *o = s->options;
    char *source = NULL;
    *jobs = (job_list){0};
    pscan_status status = o->source_path ? source_file_read(o->source_path, &source) : PSCAN_OK;
    lister l = {s, jobs, source, true};
    for (size_t i = 0; !status && i < o->problem_count; i++)
        status = add_problem(&l, o->problems[i]);
    free(source);
    TRY(status);
    l = (lister){s, jobs, NULL, false};
    if (o->all || !o->problem_count)
        TRY(catalogue_each(o->all, add_problem, &l));
    /* The message is that of the last problem that was passed over. */
    return jobs->count ? PSCAN_OK : PSCAN_ERROR_UNSUPPORTED;
}

void job_list_free(job_list *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        problem_free(&jobs->items[i].problem);
    free(jobs->items);
}
