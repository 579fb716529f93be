/* Tuners on one device take turns, or they would spoil each other's times. */
#ifndef TUNER_DEVICE_LOCK_H
#define TUNER_DEVICE_LOCK_H

#include "pscan.h"

/* Waits for the device, or for an interrupt. Closing the descriptor *lock gives the device up. */
pscan_status device_lock_take(unsigned device, bool is_cpu, int *lock);

#endif
