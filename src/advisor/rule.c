/* Names the published rules, and follows them. */
#include "advisor/rule.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const KIND_NAMES[] = {
    [RULE_NONE] = "qremap", [RULE_NEVER] = "never",         [RULE_OWN] = "own",
    [RULE_EVERY] = "every", [RULE_THRESHOLD] = "threshold", [RULE_MENON] = "menon",
    [RULE_SAR] = "sar"};

/* Ratios go by whole millionths, since strtod and %g would follow the application's locale. */
enum { MOST_DIGITS = 9, RATIO_DECIMALS = 6, MILLION = 1000000 };

/* Returns how many digits followed the separator, or 0 if they are no number that is accepted. */
static size_t read_digits(const char **text, char separator, uint64_t *value)
{
    size_t digits = **text == separator ? strspn(*text + 1, "0123456789") : 0;
    if (digits == 0 || digits > MOST_DIGITS)
        return 0;
    *value = strtoull(*text + 1, NULL, 10);
    *text += 1 + digits;
    return digits;
}

static bool read_ratio(const char **text, double *ratio)
{
    uint64_t whole = 0, fraction = 0;
    if (!read_digits(text, ':', &whole))
        return false;
    double decimals = (double)read_digits(text, '.', &fraction);
    *ratio = round(((double)whole + (double)fraction / pow(10, decimals)) * MILLION) / MILLION;
    return whole >= 1;
}

bool rule_parse(const char *text, struct remap_rule *rule)
{
    size_t length = strcspn(text, ":");
    struct remap_rule read = {RULE_NONE, 0, 0};
    while (length != strlen(KIND_NAMES[read.kind]) ||
           strncasecmp(text, KIND_NAMES[read.kind], length) != 0)
        if (read.kind++ == RULE_SAR)
            return false;
    text += length;
    if ((read.kind == RULE_EVERY || read.kind == RULE_THRESHOLD) &&
        (!read_digits(&text, ':', &read.interval) || read.interval == 0))
        return false;
    if ((read.kind == RULE_THRESHOLD && !read_ratio(&text, &read.ratio)) || *text)
        return false;
    *rule = read;
    return true;
}

void rule_name(const struct remap_rule *rule, char name[RULE_NAME_SIZE])
{
    int length = snprintf(name, RULE_NAME_SIZE, "%s", KIND_NAMES[rule->kind]);
    if (rule->kind == RULE_EVERY || rule->kind == RULE_THRESHOLD)
        length += snprintf(name + length, RULE_NAME_SIZE - length, ":%" PRIu64, rule->interval);
    if (rule->kind != RULE_THRESHOLD)
        return;
    long long millionths = llround(rule->ratio * MILLION);
    length += snprintf(name + length, RULE_NAME_SIZE - length, ":%lld.%0*lld", millionths / MILLION,
                       RATIO_DECIMALS, millionths % MILLION);
    while (name[length - 1] == '0')
        length--;
    name[length - (name[length - 1] == '.')] = '\0';
}

bool rule_due(const struct remap_rule *rule, struct rule_progress *progress, double step_loss,
              double ratio, double remap_cost)
{
    uint64_t checked = progress->checked;
    progress->checked = progress->steps;
    switch (rule->kind) {
    case RULE_EVERY:
    case RULE_THRESHOLD:
        return progress->steps / rule->interval > checked / rule->interval &&
               (rule->kind == RULE_EVERY || ratio > rule->ratio);
    case RULE_MENON:
        return progress->cycle_loss >= remap_cost;
    case RULE_SAR:
        return (double)progress->cycle_steps * step_loss >= progress->cycle_loss + remap_cost;
    default:
        return false;
    }
}
