// The entry point of the module for LAMMPS's `plugin load`.
#include "lammps/install.h"

// The style is not handed to LAMMPS's list of plugins, since unloading one from there would also
// delete the stock `fix balance`, and some versions unload them all at `clear`.
extern "C" void lammpsplugin_init(void *lmp, void * /*module*/, void * /*register_style*/)
{
    qremap_lammps::install(static_cast<LAMMPS_NS::LAMMPS *>(lmp));
}
