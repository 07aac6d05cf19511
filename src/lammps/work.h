// What a rank did in some steps, and whether that is more than its share.
#ifndef QREMAP_LAMMPS_WORK_H
#define QREMAP_LAMMPS_WORK_H

#include <algorithm>
#include <cmath>

namespace qremap_lammps
{

struct Work {
    double steps, seconds, load; // sums over the steps
    double atoms, pairs;         // in the latest step
};

// Tells a lasting excess over the mean of all ranks from random scatter and from timer noise.
class Excess
{
  public:
    bool is_lasting(const Work &own, const Work &mean)
    {
        const double least_slowdown = 1.05, least_seconds = 0.5;
        const int least_lead = 8;

        // A stall makes one reading high, but a slow rank makes more than two in three so.
        lead = std::max(lead + (own.load > least_slowdown * mean.load ? 1 : -2), 0);
        seconds = lead > 0 ? seconds + mean.load : 0;
        return (lead >= least_lead && seconds >= least_seconds) ||
               beyond_scatter(own.atoms, mean.atoms, mean.atoms) ||
               beyond_scatter(own.pairs, mean.pairs, std::min(mean.pairs, mean.atoms));
    }

  private:
    // Three standard deviations for items that are placed at random, and at least 2%.
    static bool beyond_scatter(double own, double mean, double items)
    {
        return items > 0 && own > mean * (1 + std::max(3 / std::sqrt(items), 0.02));
    }

    int lead = 0;
    double seconds = 0; // since the lead began
};

} // namespace qremap_lammps

#endif
