/* Progress on stderr: a bar on a terminal, plain messages otherwise. */
#ifndef TUNER_REPORT_PROGRESS_H
#define TUNER_REPORT_PROGRESS_H

#include <stdbool.h>

typedef struct {
    bool on_terminal;
    double start, end, last_drawn;
    char task[200];
    double best_gbps;
} progress;

void progress_start(progress *p, double seconds);

/* Redraws the bar; takes a progress. */
void progress_tick(void *data);

/* Prints a message that stays. */
void progress_say(progress *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
void progress_clear(progress *p);

#endif
