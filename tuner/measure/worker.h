/* The process in which candidates run, so that a bad one takes nothing else down. */
#ifndef TUNER_MEASURE_WORKER_H
#define TUNER_MEASURE_WORKER_H

/* Serves requests until the tuner closes the socket. source_path may be NULL. */
int worker_main(unsigned device, const char *source_path);

#endif
