/* pscan_explain. */
#include "gen/error.h"
#include "runtime/arguments.h"
#include "runtime/plan_kernels.h"
#include "runtime/takeover.h"

#include <stdio.h>

static pscan_status find_explanation(pscan_plan *plan, const pscan_args *args, choice **out,
                                     char remark[TAKEOVER_TEXT_BYTES])
{
    TRY(plan_check(plan));
    TRY(check_dimensions(&plan->problem, args));
    const arrangement call = plan_arrange(plan, args);
    takeover_explain(plan, dimensions_of(&plan->problem, args), remark);
    return plan_choice_for(plan, &call, out);
}

int pscan_explain(pscan_plan *plan, const pscan_args *args, char *text, size_t size)
{
    choice *c = NULL;
    char remark[TAKEOVER_TEXT_BYTES];
    if (!text)
        size = 0;
    if (find_explanation(plan, args, &c, remark) == PSCAN_OK)
        return snprintf(text, size, "%s; %s", c->explanation, remark);
    if (size)
        text[0] = '\0';
    return -1;
}
