/* Holds a newly built kernel to the host's answer, so that no driver can make pscan lie. */
#ifndef RUNTIME_SELF_CHECK_H
#define RUNTIME_SELF_CHECK_H

#include "runtime/choice.h"

/* For a built-in problem. It runs a few tiles on a queue of its own, and waits for them. A wrong
 * answer is PSCAN_ERROR_BUILD, with a message that names the driver. */
pscan_status self_check(pscan_plan *plan, const gen_request *request, choice *c);

#endif
