/* The earlier names, until link.c and run.c use those of invocation.h. */
#include "ctl/invocation.h"

#define session invocation
#define session_fail invocation_fail
#define session_flag invocation_flag
#define session_number invocation_number
#define session_text invocation_text
#define command_option option_spec
