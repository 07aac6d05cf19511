/* Fetches a profile's entries and works out its decisions. */
#include "ctl/view/policy.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advisor/advisor.h"
#include "advisor/state.h"
#include "ctl/link.h"
#include "ctl/view/print.h"

struct fetch {
    struct session *session;
    struct policy *policy;
    size_t capacity;
};

static struct qlearn_entry read_entry(const json_t *entry)
{
    const json_t *error = json_object_get(entry, "error");
    return (struct qlearn_entry){
        .state = (uint64_t)json_integer_value(json_object_get(entry, "state")),
        .action = (uint32_t)json_integer_value(json_object_get(entry, "action")),
        .q = member_number(entry, "q"),
        .visits = (uint64_t)json_integer_value(json_object_get(entry, "visits")),
        .error = json_is_number(error) ? json_number_value(error) : INFINITY,
    };
}

static bool take_page(json_t *page, void *context)
{
    struct fetch *fetch = context;
    struct policy *policy = fetch->policy;
    const json_t *entries = json_object_get(page, "entries");
    size_t needed = policy->entry_count + json_array_size(entries);
    if (needed >= fetch->capacity) {
        fetch->capacity = 2 * needed + 1;
        void *grown = reallocarray(policy->entries, fetch->capacity, sizeof *policy->entries);
        if (!grown)
            return session_fail(fetch->session, CTL_FAILED, "out of memory");
        policy->entries = grown;
    }
    for (size_t i = 0; i < json_array_size(entries); i++)
        policy->entries[policy->entry_count++] = read_entry(json_array_get(entries, i));
    json_object_del(page, "entries");
    json_decref(policy->description);
    policy->description = json_incref(page);
    return true;
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_state_and_action(const void *first, const void *second)
{
    const struct qlearn_entry *a = first;
    const struct qlearn_entry *b = second;
    return a->state != b->state ? compare(a->state, b->state) : compare(a->action, b->action);
}

static int most_visited_first(const void *first, const void *second)
{
    const struct decision *a = first;
    const struct decision *b = second;
    return a->visits != b->visits ? compare(b->visits, a->visits) : compare(a->state, b->state);
}

struct qlearn_entry policy_entry(const struct decision *decision, uint32_t action)
{
    for (size_t i = 0; i < decision->count; i++)
        if (decision->entries[i].action == action)
            return decision->entries[i];
    return (struct qlearn_entry){.state = decision->state,
                                 .action = action,
                                 .q = advisor_reset_value(decision->state, action),
                                 .error = INFINITY};
}

static void decide_among(struct decision *decision, const struct qlearn_entry *entries,
                         size_t count)
{
    assert(entries && count > 0);
    const struct qlearn_entry *best = entries;
    for (size_t i = 1; i < count; i++)
        if (entries[i].q < best->q)
            best = &entries[i];
    decision->action = best->action;
    decision->settled = count > 1;
    for (size_t i = 0; i < count; i++)
        if (&entries[i] != best && entries[i].q - entries[i].error <= best->q + best->error)
            decision->settled = false;
}

/* A custom profile's action sets are not known here, so only the actions it has tried compete. */
static void decide(const struct policy *policy, struct decision *decision)
{
    if (!policy->mapped) {
        decide_among(decision, decision->entries, decision->count);
        return;
    }
    struct qlearn_entry both[] = {policy_entry(decision, ADVISOR_STAY),
                                  policy_entry(decision, ADVISOR_REMAP)};
    decide_among(decision, both, COUNT(both));

    /* The advisor tries no remap where it is plainly useless, so there it never gets a bar. */
    const struct qlearn_entry *stay = &both[0];
    const struct qlearn_entry *remap = &both[1];
    if (isinf(remap->error))
        decision->settled = stay->q + stay->error < fmin(remap->q, policy->cheapest_remap);
}

static double find_cheapest_remap(const struct policy *policy)
{
    double cheapest = INFINITY;
    for (size_t i = 0; i < policy->entry_count; i++) {
        const struct qlearn_entry *entry = &policy->entries[i];
        if (entry->action == ADVISOR_REMAP && isfinite(entry->error))
            cheapest = fmin(cheapest, entry->q - entry->error);
    }
    return cheapest;
}

static void find_decisions(struct policy *policy)
{
    struct decision *last = NULL;
    qsort(policy->entries, policy->entry_count, sizeof *policy->entries, by_state_and_action);
    for (size_t i = 0; i < policy->entry_count; i++) {
        const struct qlearn_entry *entry = &policy->entries[i];
        if (!last || last->state != entry->state) {
            last = &policy->decisions[policy->decision_count++];
            *last = (struct decision){.state = entry->state, .entries = entry};
        }
        last->visits += entry->visits;
        last->count++;
    }
    for (size_t i = 0; i < policy->decision_count; i++)
        decide(policy, &policy->decisions[i]);
    qsort(policy->decisions, policy->decision_count, sizeof *last, most_visited_first);
}

static json_t *count_settled(const struct policy *policy)
{
    json_int_t settled = 0;
    double visits = 0;
    double settled_visits = 0;
    for (size_t i = 0; i < policy->decision_count; i++) {
        const struct decision *decision = &policy->decisions[i];
        settled += decision->settled;
        visits += (double)decision->visits;
        settled_visits += decision->settled ? (double)decision->visits : 0;
    }
    return json_pack("{s:I, s:I, s:f}", "states", settled, "of", (json_int_t)policy->decision_count,
                     "share_of_visits", visits > 0 ? settled_visits / visits : 0);
}

bool policy_fetch(struct session *session, struct policy *policy)
{
    *policy = (struct policy){0};
    struct fetch fetch = {session, policy, 0};
    if (!link_pages(session, "profile.get", session->params, take_page, &fetch))
        return false;
    policy->decisions = calloc(policy->entry_count + 1, sizeof *policy->decisions);
    if (!policy->decisions)
        return session_fail(session, CTL_FAILED, "out of memory");
    policy->mapped = strcmp(member_text(policy->description, "kind"), "remap") == 0 &&
                     member_number(policy->description, "encoding") == ADVISOR_ENCODING;
    policy->cheapest_remap = find_cheapest_remap(policy);
    find_decisions(policy);
    print_name_owner(policy->description);
    json_object_set_new(policy->description, "settled", count_settled(policy));
    return true;
}

void policy_free(struct policy *policy)
{
    json_decref(policy->description);
    free(policy->entries);
    free(policy->decisions);
}

struct decision policy_decision(const struct policy *policy, uint64_t state)
{
    assert(policy->mapped);
    for (size_t i = 0; i < policy->decision_count; i++)
        if (policy->decisions[i].state == state)
            return policy->decisions[i];
    struct decision unvisited = {.state = state};
    decide(policy, &unvisited);
    return unvisited;
}
