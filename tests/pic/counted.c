/* Linked with --wrap=patch_collide, it gives each patch a simulated time in place of the real one.
 */
#include <smpi/smpi.h>

#include "../../examples/pic/patch.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void __real_patch_collide(struct patch *patch);

void __wrap_patch_collide(struct patch *patch)
{
    __real_patch_collide(patch);
    smpi_execute_flops(300.0 * CELLS + 100.0 * patch->count + 500.0 * patch->collisions);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
