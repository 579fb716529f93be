#include "runtime/plan_kernels.h"

#include "runtime/self_check.h"

#include <string.h>

static choice *find_form(choice *c, stride_form form)
{
    while (c && memcmp(&c->form, &form, sizeof form) != 0)
        c = c->next;
    return c;
}

pscan_status plan_choice(pscan_plan *plan, shape which, unsigned size_class, stride_form form,
                         choice **out)
{
    _Atomic(choice *) *list = &plan->choices[which][size_class];
    *out = find_form(atomic_load(list), form);
    if (*out)
        return PSCAN_OK;

    pscan_context *ps = plan->ps;
    gen_request request = {&plan->problem, which, size_class, &ps->info.limits, .form = form};
    pscan_status status = PSCAN_OK;
    pthread_mutex_lock(&ps->build_lock);
    *out = find_form(atomic_load(list), form);
    if (!*out) {
        choice_check check = {plan->host.problem ? self_check : NULL, plan};
        status = choice_make(ps, request, plan->wish, check, out);
        if (!status) {
            (*out)->next = atomic_load(list);
            atomic_store(list, *out);
        }
    }
    pthread_mutex_unlock(&ps->build_lock);
    return status;
}

pscan_status plan_choice_for(pscan_plan *plan, const arrangement *call, choice **out)
{
    const pscan_problem *p = &plan->problem;
    return plan_choice(plan, shape_of(p, call->size), size_class_of(p, element_count(call->size)),
                       call->form, out);
}
