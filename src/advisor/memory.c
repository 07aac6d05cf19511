/* Reads and writes a profile's memory, in which an import may have put any numbers. */
#include "advisor/memory.h"

#include <stdbool.h>

#include "advisor/numbers.h"

static const double REGRESSION_KEPT = 0.98; /* at each remap */
static const double LARGEST_SUM = 100;
static const double ROUNDING = 1e-9;

void memory_recall(const double *memory, double findings[FINDINGS])
{
    for (unsigned finding = 0; finding < FINDINGS; finding++) {
        struct recent runs = {0};
        for (unsigned first = MEMORY_FINDINGS; first < MEMORY_SLOTS; first += FINDINGS)
            if (memory[first + FOUND_CYCLES] > 0)
                recent_add(&runs, clamp(memory[first + finding], 0, HUGE_AMOUNT));
        findings[finding] = recent_median(&runs);
    }
}

unsigned memory_claim_findings(double *memory)
{
    unsigned oldest = (unsigned)clamp(memory[MEMORY_OLDEST_RUN], 0, MEMORY_RUNS - 1);
    memory[MEMORY_OLDEST_RUN] = (oldest + 1) % MEMORY_RUNS;
    return MEMORY_FINDINGS + oldest * FINDINGS;
}

struct regression memory_regression(const double *memory, enum memory_slot slot)
{
    struct regression sums = {memory[slot], memory[slot + 1], memory[slot + 2]};
    bool possible = sums.xx >= 0 && sums.xx <= LARGEST_SUM && sums.yy >= 0 &&
                    sums.yy <= LARGEST_SUM &&
                    sums.xy * sums.xy <= sums.xx * sums.yy * (1 + ROUNDING);
    return possible ? sums : (struct regression){0};
}

void memory_regress(double *memory, enum memory_slot slot, double x, double y)
{
    struct regression sums = memory_regression(memory, slot);
    sums = (struct regression){REGRESSION_KEPT * sums.xy + x * y, REGRESSION_KEPT * sums.xx + x * x,
                               REGRESSION_KEPT * sums.yy + y * y};
    double scale = lesser(LARGEST_SUM / (1 + ROUNDING) / positive(greater(sums.xx, sums.yy)), 1);
    memory[slot] = scale * sums.xy;
    memory[slot + 1] = scale * sums.xx;
    memory[slot + 2] = scale * sums.yy;
}
