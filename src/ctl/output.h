/* Holds stdout back until a command has ended, so that a failure leaves no half of a result. */
#ifndef QREMAP_CTL_OUTPUT_H
#define QREMAP_CTL_OUTPUT_H

void output_hold(void);

/* Closes the link, then writes to standard output, or replaces the file arguments.output. */
void output_release(void);

#endif
