/* The commands that score remap policies. Each returns the exit status. */
#ifndef QREMAP_SIM_COMMANDS_H
#define QREMAP_SIM_COMMANDS_H

int compare_command(int argc, char **argv);
int replay_command(int argc, char **argv);

#endif
