/* The problems that pscan-tune covers when none is named. */
#ifndef TUNER_SEARCH_CATALOGUE_H
#define TUNER_SEARCH_CATALOGUE_H

#include "pscan.h"

/* Calls add with each name, the most used first, until it fails. Some names repeat, and some have
 * no meaning. */
pscan_status catalogue_each(bool all, pscan_status (*add)(void *data, const char *name),
                            void *data);

#endif
