/* One rank's stretch of the curve. A step waits for neighbouring ranks only. */
#ifndef PIC_DOMAIN_H
#define PIC_DOMAIN_H

#include <stdint.h>

/* The kinds of work. */
enum { CELL, PARTICLE, COLLISION, KINDS };

struct domain;

/* Deals out the patches in equal numbers. */
struct domain *domain_create(int patches, int seed);
void domain_destroy(struct domain *domain);

/* Returns this rank's busy seconds: all of the step but the waiting. */
double domain_step(struct domain *domain);

void domain_count(const struct domain *domain, double counts[KINDS]);

/* Cuts the curve into stretches of equal weight, given that of one item of each kind here. */
void domain_remap(struct domain *domain, const double weights[KINDS]);

/* Of all ranks' patches. The same under every mapping, unless something was lost or changed. */
uint64_t domain_checksum(const struct domain *domain);

#endif
