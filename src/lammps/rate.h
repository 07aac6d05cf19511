// Seconds per unit of work, without the stalls and the jitter of the machine.
#ifndef QREMAP_LAMMPS_RATE_H
#define QREMAP_LAMMPS_RATE_H

#include "base/recent.h"

namespace qremap_lammps
{

// The ratio of two sums, in which older terms fade.
class FadingRatio
{
  public:
    // The earlier terms keep the share `retention` of their weight.
    void add(double dividend, double divisor, double retention)
    {
        dividends = retention * dividends + dividend;
        divisors = retention * divisors + divisor;
    }

    // 0 until there is a term.
    double value() const
    {
        return divisors > 0 ? dividends / divisors : 0;
    }

  private:
    double dividends = 0, divisors = 0;
};

class Rate
{
  public:
    // The first measurement, on cold caches, counts only until there is a second.
    void add(double seconds, double work, double retention)
    {
        if (seconds <= 0 || work <= 0)
            return;
        recent_add(&latest, seconds / work);
        mean.add(recent_median(&latest) * work, work, latest.count > 2 ? retention : 0);
    }

    double value() const
    {
        return mean.value();
    }

  private:
    recent latest{};
    FadingRatio mean;
};

} // namespace qremap_lammps

#endif
