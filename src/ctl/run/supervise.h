/* Runs the user's command as if qremapctl were not in between. */
#ifndef QREMAP_CTL_SUPERVISE_H
#define QREMAP_CTL_SUPERVISE_H

/* Passes on signals until the command ends, and returns its wait status. The signals stay
 * blocked, so that none of them interrupts what the caller still has to save. */
int supervise_command(char *const argv[]);

/* Ends this process as the command ended: with its exit status, or by its signal. */
_Noreturn void supervise_exit_like(int status);

#endif
