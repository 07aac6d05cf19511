/* The two things that the driver needs and LAMMPS's C interface lacks. */
#ifndef QREMAP_EXAMPLES_LAMMPS_INTERNALS_H
#define QREMAP_EXAMPLES_LAMMPS_INTERNALS_H

#ifdef __cplusplus
extern "C" {
#endif

enum phase { PHASE_SETUP, PHASE_STEP, PHASE_MINIMIZE };

/* What LAMMPS is doing when it calls back. */
enum phase internals_phase(void *lammps);

/* Makes `fix balance` act in the next step. */
void internals_balance_next_step(void *lammps);

#ifdef __cplusplus
}
#endif

#endif
