// In 2026 LAMMPS's variable.h includes this, but LAMMPS does not install it. Only VarReader, which
// is not used here, holds one. In a source tree, variable.h finds the real file first.
#pragma once

namespace LAMMPS_NS
{
class SafeFilePtr
{
};
} // namespace LAMMPS_NS
