// Puts the advised fix in the place of the style `balance`, and keeps it there.
#ifndef QREMAP_LAMMPS_INSTALL_H
#define QREMAP_LAMMPS_INSTALL_H

#include <lammps/lammps.h>

namespace qremap_lammps
{

// Holds for every later `fix balance` of this instance. A second call changes nothing.
void install(LAMMPS_NS::LAMMPS *lmp);

} // namespace qremap_lammps

#endif
