/* pscan_explain. */
#include "gen/error.h"
#include "runtime/arguments.h"
#include "runtime/plan.h"

#include <stdio.h>

static pscan_status find_explanation(pscan_plan *plan, const pscan_args *args, choice **out)
{
    TRY(plan_check(plan));
    TRY(check_dimensions(&plan->problem, args));
    pscan_args collapsed = plan_collapse(plan, args);
    return plan_choice_for(plan, dimensions_of(&plan->problem, &collapsed), out);
}

int pscan_explain(pscan_plan *plan, const pscan_args *args, char *text, size_t size)
{
    choice *c = NULL;
    if (!text)
        size = 0;
    if (find_explanation(plan, args, &c) == PSCAN_OK)
        return snprintf(text, size, "%s", c->explanation);
    if (size)
        text[0] = '\0';
    return -1;
}
