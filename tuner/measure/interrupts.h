/* Ctrl-C, as a request to stop. */
#ifndef TUNER_MEASURE_INTERRUPTS_H
#define TUNER_MEASURE_INTERRUPTS_H

#include <stdbool.h>

/* From then on, Ctrl-C and SIGTERM end the waiting instead of the process. */
void catch_interrupts(void);
bool was_interrupted(void);

#endif
