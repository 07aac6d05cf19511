/* Reads and writes a profile's memory, in which an import may have put any numbers. */
#include "advisor/memory.h"

#include <string.h>

#include "advisor/estimate/numbers.h"

void memory_recall(const double *memory, double findings[FINDINGS])
{
    for (unsigned finding = 0; finding < FINDINGS; finding++) {
        struct recent jobs = {0};
        double least = finding == FOUND_TREND ? -1 : 0;
        for (unsigned first = MEMORY_FINDINGS; first < MEMORY_SLOTS; first += FINDINGS)
            if (memory[first + FOUND_CYCLES] > 0)
                recent_add(&jobs, clamp(memory[first + finding], least, HUGE_AMOUNT));
        findings[finding] = recent_median(&jobs);
    }
}

double *memory_claim_findings(double *memory)
{
    size_t oldest = (size_t)clamp(memory[MEMORY_OLDEST_JOB], 0, MEMORY_JOBS - 1);
    memory[MEMORY_OLDEST_JOB] = (double)((oldest + 1) % MEMORY_JOBS);
    return memset(memory + MEMORY_FINDINGS + oldest * FINDINGS, 0, FINDINGS * sizeof *memory);
}

struct sums {
    double xy, xx, yy;
};

/* Sums that no data could give read as empty. Every x is within 2 of 0. */
static struct sums sums_at(const double *memory, enum memory_slot slot)
{
    struct sums sums = {memory[slot], memory[slot + 1], memory[slot + 2]};
    bool possible = sums.xx >= 0 && sums.xx <= 4 * SPAN && sums.yy >= 0 && sums.yy <= HUGE_AMOUNT &&
                    sums.xy * sums.xy <= 2 * sums.xx * sums.yy;
    return possible ? sums : (struct sums){0};
}

void memory_regress(double *memory, enum memory_slot slot, double x, double y)
{
    struct sums sums = sums_at(memory, slot);
    double kept = 1 - 1 / SPAN;
    x = clamp(x, -2, 2);
    y = clamp(y, -HUGE_AMOUNT, HUGE_AMOUNT);
    memory[slot] = kept * sums.xy + x * y;
    memory[slot + 1] = kept * sums.xx + x * x;
    memory[slot + 2] = kept * sums.yy + y * y;
}

double memory_slope(const double *memory, enum memory_slot slot, double prior, double weight)
{
    struct sums sums = sums_at(memory, slot);
    return (sums.xy + weight * prior) / (sums.xx + weight);
}

double memory_fit(const double *memory, enum memory_slot slot)
{
    struct sums sums = sums_at(memory, slot);
    return lesser(sums.xy * sums.xy / (sums.xx * sums.yy + TINY), 1);
}
