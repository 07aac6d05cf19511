// Tries a thing ever less often while it keeps failing.
#ifndef QREMAP_LAMMPS_BACKOFF_H
#define QREMAP_LAMMPS_BACKOFF_H

#include <algorithm>

namespace qremap_lammps
{

class Backoff
{
  public:
    // Counts one occasion.
    bool is_due()
    {
        return skipped++ >= gap;
    }

    // Of the try that was due.
    void note(bool succeeded)
    {
        const int first = 4, longest = 256;
        gap = succeeded ? 0 : std::min(std::max(4 * gap, first), longest);
        skipped = 0;
    }

  private:
    int gap = 0;
    int skipped = 0;
};

} // namespace qremap_lammps

#endif
