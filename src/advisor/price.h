/* What a remap costs: guessed, remembered, then measured. */
#ifndef QREMAP_ADVISOR_PRICE_H
#define QREMAP_ADVISOR_PRICE_H

struct price {
    double guess;     /* seconds, or 0 */
    double usual;     /* seconds */
    double before[2]; /* the latest measurements, or what stands in for them */
    double last_cost; /* of this job's latest remap, or 0 */
    double last_loss; /* in the step before that remap */
};

/* Until the job has remapped: sets the price from the guess and the profile's memory. */
void price_expect(struct price *price, const double *memory, double balanced_step);

/* A remap took `cost` seconds after a step that lost `loss`. */
void price_measure(struct price *price, double *memory, double balanced_step, double cost,
                   double loss);

/* The part that does not grow with the imbalance. Waiting longer saves none of the rest. */
double price_fixed(const struct price *price, const double *memory);

#endif
