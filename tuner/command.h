/* pscan-tune's command line. */
#ifndef TUNER_COMMAND_H
#define TUNER_COMMAND_H

#include "tuner/search/session.h"

typedef struct {
    tune_options tune;
    const char *text; /* what --help or --version asks for; then nothing else counts */
    bool list, show, system, tuning_was_asked_for;
    const char *report, *merge;
    char user_path[PATH_MAX];
} command;

/* Call command_free whatever the outcome. */
pscan_status command_parse(command *c, int argc, char **argv);
void command_free(command *c);

#endif
