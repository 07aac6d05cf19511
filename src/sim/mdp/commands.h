/* qremap-sim's commands on known MDPs. Each has its own --help and returns the exit status. */
#ifndef QREMAP_SIM_MDP_COMMANDS_H
#define QREMAP_SIM_MDP_COMMANDS_H

int solve_command(int argc, char **argv);
int learn_command(int argc, char **argv);

#endif
