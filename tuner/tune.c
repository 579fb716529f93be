#include "tuner/tune.h"

#include "tuner/device_lock.h"
#include "tuner/measure/clock.h"
#include "tuner/measure/interrupts.h"
#include "tuner/report/table.h"
#include "tuner/search/job_list.h"
#include "tuner/search/search.h"
#include "tuner/stored/db_status.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { CPU_BUDGET = 170, GPU_BUDGET = 110, SECONDS_PER_JOB_OF_ALL = 10, SHORTEST_JOB = 5 };

static const job *earlier_twin(const job_list *jobs, const job *j)
{
    for (const job *other = jobs->items; other < j; other++)
        if (other->default_hash == j->default_hash && other->shape == j->shape)
            return other;
    return NULL;
}

/* In units of a whole job. */
static double work_from(const job_list *jobs, size_t first)
{
    double work = 0;
    for (const job *j = jobs->items + first; j < jobs->items + jobs->count; j++)
        work += j->untuned && !earlier_twin(jobs, j);
    return work;
}

static pscan_status reload(session *s)
{
    return winner_list_read(&s->stored, &s->db, &s->device.identity);
}

static pscan_status find_work(session *s, job_list *jobs)
{
    const tune_options *o = s->options;
    TRY(reload(s));
    for (job *j = jobs->items; j < jobs->items + jobs->count; j++) {
        job_find_untuned(s, j);
        if (!o->force && !o->exhaustive && !o->algorithm)
            TRY(job_adopt_twins(s, j, NULL));
    }
    return PSCAN_OK;
}

static bool note_copy_speed(void *data, const db_device *device, double copy_gbps)
{
    session *s = data;
    const db_device *own = &s->device.identity;
    if (strcmp(device->name, own->name) == 0 && strcmp(device->driver, own->driver) == 0 &&
        device->compute_units == own->compute_units)
        s->copy_gbps = copy_gbps;
    return true;
}

static pscan_status measure_copy(session *s)
{
    const device_info *d = &s->device;
    uint64_t past_caches = d->limits.is_cpu ? MAX(2 * d->limits.cache_bytes, 64 << 20) : 1 << 30;
    request r = {ASK_COPY, .rules = {5, 11, 0.1, false},
                 .elements = MIN(past_caches, MIN(d->max_buffer_bytes, d->memory_bytes / 8))};
    reply answer;
    TRY(db_status(&s->db, db_each_device(&s->db, note_copy_speed, s)));
    if (s->copy_gbps == 0 || s->options->force) {
        outcome result = link_ask(&s->link, &r, &answer);
        s->stopped = result == OUTCOME_STOPPED;
        if (s->stopped)
            return PSCAN_OK;
        if (result)
            return fail(PSCAN_ERROR_OPENCL, "the device cannot run a plain copy: %s",
                        answer.message);
        s->copy_gbps = gbps(answer.bytes, answer.copy_time);
    }
    progress_say(&s->progress, "Its best copy runs at %.1f GB/s.", s->copy_gbps);
    return db_status(&s->db, db_put_device(&s->db, &d->identity, s->copy_gbps));
}

static double budget_for(const session *s, double work)
{
    const tune_options *o = s->options;
    double usual = s->device.limits.is_gpu ? GPU_BUDGET : CPU_BUDGET;
    if (o->budget > 0)
        return o->budget;
    if (o->exhaustive)
        return 1e7;
    return o->all ? MAX(usual, work * SECONDS_PER_JOB_OF_ALL) : MIN(usual, work * 60);
}

static pscan_status run_jobs(session *s, job_list *jobs, double start)
{
    double budget = budget_for(s, work_from(jobs, 0)), end_time = start + budget * 0.96;
    s->link.stop_time = start + budget * 1.03;
    progress_start(&s->progress, start + budget - seconds_now());
    TRY(measure_copy(s));
    for (size_t i = 0, searched = 0; i < jobs->count; i++) {
        job *j = &jobs->items[i];
        const job *twin = earlier_twin(jobs, j);
        if (twin)
            TRY(job_adopt_twins(s, j, twin));
        if (!j->untuned || twin || s->stopped)
            continue;
        /* The first job also finds out which algorithms suit the device. */
        double now = seconds_now(), extra = searched++ ? 0 : 1;
        double share = (end_time - now) * (1 + extra) / (work_from(jobs, i) + extra);
        TRY(search(s, j, MIN(now + MAX(share, SHORTEST_JOB), end_time)));
        TRY(reload(s));
    }
    return PSCAN_OK;
}

static pscan_status print_summary(session *s, const job_list *jobs, double start)
{
    size_t left = 0;
    bool slower = false;
    TRY(reload(s));
    for (const job *j = jobs->items; j < jobs->items + jobs->count; j++) {
        left += j->untuned != 0;
        for (size_t i = 0; i < s->stored.count; i += winner_list_run(&s->stored, i)) {
            const db_winner *w = &s->stored.items[i];
            if (strcmp(w->key.problem, j->name) != 0 || shape_named(w->key.shape) != j->shape)
                continue;
            table_print(w, winner_list_run(&s->stored, i));
            for (size_t k = 0; k < winner_list_run(&s->stored, i); k++)
                slower |= w[k].restricted && w[k].default_time < w[k].time;
        }
    }
    printf("\nTuned %zu of %zu in %.0f s, into %s\n", jobs->count - left, jobs->count,
           seconds_now() - start, s->db.path);
    if (slower)
        puts("Some of these are slower than the default; a run without --algorithm replaces them.");
    if (left && s->stopped)
        printf("%s. What was measured is kept: run again%s to go on.\n",
               was_interrupted() ? "Interrupted" : "The budget is spent",
               s->options->force ? " without --force" : "");
    else if (left)
        return fail(PSCAN_ERROR_BUILD, "for some sizes no candidate worked; see the view `trials`");
    return PSCAN_OK;
}

static pscan_status run_session(session *s, job_list *jobs, int *lock)
{
    const db_device *identity = &s->device.identity;
    cl_device_id device;
    double start = seconds_now();
    TRY(device_at(s->options->device, &device));
    TRY(device_describe(device, &s->device));
    TRY(device_check_usable(&s->device));
    TRY(generator_open(&s->generator));
    TRY(job_list_make(s, jobs));
    TRY(db_status(&s->db, db_open_to_write(&s->db, s->options->db_path)));

    catch_interrupts();
    double before_waiting = seconds_now();
    TRY(device_lock_take(s->options->device, s->device.limits.is_cpu, lock));
    start += seconds_now() - before_waiting;
    TRY(find_work(s, jobs));
    if (work_from(jobs, 0) == 0) {
        printf("%s is already tuned in %s\n--show prints the winners, and --force starts over.\n",
               identity->name, s->db.path);
        return PSCAN_OK;
    }
    fprintf(stderr, "Tuning %s (%s, driver %s).\n", identity->name, identity->platform,
            identity->driver);
    pscan_status status = run_jobs(s, jobs, start);
    progress_clear(&s->progress);
    return status ? status : print_summary(s, jobs, start);
}

pscan_status tune(const tune_options *options)
{
    session s = {.options = options,
                 .link = {options->device, options->source_path, options->deadline,
                          .tick = progress_tick, .data = &s.progress}};
    job_list jobs = {0};
    int lock = -1;
    pscan_status status = run_session(&s, &jobs, &lock);
    link_close(&s.link);
    if (lock >= 0)
        close(lock);
    job_list_free(&jobs);
    winner_list_free(&s.stored);
    db_close(&s.db);
    generator_close(s.generator);
    return status;
}
