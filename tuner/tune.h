/* A whole tuning run: its jobs in turn, within the budget. */
#ifndef TUNER_TUNE_H
#define TUNER_TUNE_H

#include "tuner/search/session.h"

/* Returns PSCAN_OK after an interrupt too. */
pscan_status tune(const tune_options *options);

#endif
