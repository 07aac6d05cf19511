/* Situations with one or two awkward traits each, and random mixtures of them all. */
#include "families.h"

/* clang-format off */
const struct situation situations_for_tuning[] = {
    {"steady drift",       {.drift = 0.003}},
    {"accelerating",       {.shape = DRIFT_ACCELERATING, .drift = 0.003}},
    {"random walk",        {.shape = DRIFT_WALK, .drift = 0.004}},
    {"noisy drift",        {.drift = 0.003, .noise = 0.07}},
    {"fast and calm",      {.shape = DRIFT_SPELLS, .drift = 0.004}},
    {"jumps",              {.shape = DRIFT_JUMPS, .drift = 0.005}},
    {"spikes",             {.drift = 0.002, .spike_rate = 0.04, .spike_size = 1.2}},
    {"jumps and bursts",   {.shape = DRIFT_JUMPS, .drift = 0.004, .spike_rate = 0.02, .spike_size = 0.7, .spike_length = 3}},
    {"oscillation",        {.drift = 0.001, .swing = 0.2}},
    {"heavy object",       {.drift = 0.002, .residual = 0.3}},
    {"swelling residual",  {.shape = DRIFT_WAVES, .drift = 0.01, .noise = 0.03, .residual = 0.2, .residual_swell = 0.5}},
    {"uneven start",       {.uneven_start = 0.5}},
    {"noise alone",        {.noise = 0.1}},
    {"tolerance",          {.drift = 0.001, .tolerance = 0.07}},
    {"growth, times",      {.drift = 0.004, .growth = 1, .reports = REPORTS_TIMES}},
    {"noisy times",        {.drift = 0.003, .timer_noise = 0.03, .reports = REPORTS_TIMES}},
    {"diffusion",          {.drift = 0.0004, .uneven_start = 0.8, .left_share = 0.8}},
    {"even diffusion",     {.drift = 0.001, .left_share = 0.7}},
    {"block steps",        {.drift = 0.002, .block_period = 16}},
    {"slow after a remap", {.drift = 0.003, .slow_steps = 10}},
    {"even counts",        {.drift = 0.003, .reports = REPORTS_EVEN_COUNTS}},
    {"short runs",         {.steps = 75, .drift = 0.02, .tells_length = true}},
    {"regrids",            {.shape = DRIFT_WALK, .drift = 0.004, .ask_period = 10, .regrids = true, .reports = REPORTS_WORK}},
    {"cheap at regrids",   {.drift = 0.003, .cheap_period = 20}},
    {"dry runs",           {.drift = 0.002, .mapping_error = 0.08, .plans = true}},
    {"bad timers",         {.drift = 0.003, .bad_timer_period = 100}},
    {"migration",          {.drift = 0.003, .migration = 15}},
    {"now and then",       {.drift = 0.001, .ask_period = 50}},
    {"weights",            {.shape = DRIFT_WAVES, .drift = 0.004, .noise = 0.01, .aims = true}},
    {"fast drift",         {.steps = 300, .drift = 0.08}},
    {"free at first",       {.drift = 0.002, .free_until = 100}},
    {"late remaps",         {.shape = DRIFT_WAVES, .drift = 0.003, .delay = 4}},
    {"shrinking, times",    {.drift = 0.002, .growth = -1.5, .reports = REPORTS_TIMES}},
    {"hidden phases",       {.shape = DRIFT_WALK, .drift = 0.002, .reports = REPORTS_EVEN_TOTALS}},
    {"output, work",        {.shape = DRIFT_SPELLS, .drift = 0.001, .output_period = 7, .timer_noise = 0.1, .reports = REPORTS_WORK}},
    {"erratic mappings",    {.drift = 0.002, .mapping_error = 0.1, .cost_noise = 0.7}},
    {"tolerance and jumps", {.shape = DRIFT_JUMPS, .drift = 0.002, .noise = 0.01, .tolerance = 0.15}},
    {"half a remap",        {.shape = DRIFT_WALK, .drift = 0.001, .uneven_start = 0.5, .left_share = 0.5}},
    {"regrids and plans",   {.drift = 0.004, .ask_period = 4, .regrids = true, .mapping_error = 0.03, .plans = true}},
    {"cheap and noisy",     {.shape = DRIFT_WAVES, .drift = 0.002, .noise = 0.03, .cheap_period = 45}},
    {"plans by itself",     {.drift = 0.003, .mapping_error = 0.04, .ask_period = 10, .plans_unasked = true}},
    {"slow waves, work",     {.shape = DRIFT_WAVES, .drift = 0.0015, .noise = 0.02, .growth = 1.5, .reports = REPORTS_WORK}},
    {"jumps, times",         {.shape = DRIFT_JUMPS, .drift = 0.003, .timer_noise = 0.01, .reports = REPORTS_TIMES}},
    {"output, times",        {.drift = 0.002, .output_period = 25, .reports = REPORTS_TIMES}},
    {"tolerance, walk",      {.shape = DRIFT_WALK, .drift = 0.001, .tolerance = 0.12, .cost_noise = 0.3}},
    {"late and slow",        {.drift = 0.002, .delay = 2, .slow_steps = 4}},
    {"short blocks",         {.shape = DRIFT_WALK, .drift = 0.002, .block_period = 4}},
    {"diffusion, waves",     {.shape = DRIFT_WAVES, .drift = 0.002, .uneven_start = 0.3, .left_share = 0.6}},
    {"chained, uneven",      {.steps = 120, .drift = 0.006, .uneven_start = 0.3, .tells_length = true}},
    {"growing even counts",  {.shape = DRIFT_SPELLS, .drift = 0.002, .growth = 0.8, .reports = REPORTS_EVEN_COUNTS}},
    {"rare regrids",         {.drift = 0.002, .ask_period = 40, .regrids = true, .residual = 0.05, .migration = 4}},
    {"plans and spikes",     {.drift = 0.003, .spike_rate = 0.03, .spike_size = 0.5, .mapping_error = 0.04, .plans = true}},
    {"bad timers, jumps",    {.shape = DRIFT_JUMPS, .drift = 0.004, .bad_timer_period = 150}},
    {"remaps hurt",          {.noise = 0.02, .mapping_bias = 0.15}},
    {"passing regrids",      {.shape = DRIFT_PASSING, .drift = 0.003, .ask_period = 8, .regrids = true, .reports = REPORTS_WORK}},
    {"passing",              {.shape = DRIFT_PASSING, .drift = 0.001}},
    {"steep migration",      {.shape = DRIFT_ACCELERATING, .drift = 0.01, .migration = 80}},
    {"stalls",               {.drift = 0.002, .stall_rate = 0.1}},
        {"many stalls",          {.shape = DRIFT_WALK, .drift = 0.0002, .noise = 0.05, .stall_rate = 0.3}},
    {"busy network",         {.drift = 0.0005, .wander = 0.8}},
    {"neighbours",           {.drift = 0.001, .noise = 0.04, .absorbed = 0.05}},
    {"gathered",             {.steps = 2000, .drift = 0.001, .noise = 0.02, .gathered = 8}},
    {0}};

const struct situation situations_held_out[] = {
    {"accelerating, times",  {.shape = DRIFT_ACCELERATING, .drift = 0.002, .timer_noise = 0.02, .reports = REPORTS_TIMES}},
    {"spells, tolerance",    {.shape = DRIFT_SPELLS, .drift = 0.001, .noise = 0.015, .tolerance = 0.1}},
    {"walk, long bursts",    {.shape = DRIFT_WALK, .drift = 0.002, .spike_rate = 0.01, .spike_size = 0.5, .spike_length = 6}},
    {"free, then erratic",   {.drift = 0.004, .free_until = 250, .cost_noise = 0.6, .reports = REPORTS_WORK}},
    {"growing blocks",       {.drift = 0.003, .growth = 1.2, .block_period = 8}},
    {"hidden, with output",  {.drift = 0.002, .output_period = 30, .reports = REPORTS_EVEN_TOTALS}},
    {"uneven, noisy",        {.drift = 0.0005, .uneven_start = 0.4, .noise = 0.05, .residual = 0.1}},
    {"a third of a remap",   {.drift = 0.0015, .uneven_start = 0.6, .noise = 0.01, .left_share = 0.67}},
    {"regrids, waves",       {.shape = DRIFT_WAVES, .drift = 0.005, .ask_period = 5, .regrids = true, .tells_length = true}},
    {"cheap, walk",          {.shape = DRIFT_WALK, .drift = 0.003, .cheap_period = 12}},
    {"plans, oscillation",   {.drift = 0.002, .swing = 0.05, .mapping_error = 0.05, .plans = true}},
    {"short, times",         {.steps = 150, .drift = 0.01, .tells_length = true, .reports = REPORTS_TIMES}},
    {0}};
/* clang-format on */

const double situation_costs[COSTS] = {0.5, 3, 20};

struct traits situation_traits(const struct situation *situation, double cost)
{
    struct traits traits = situation->traits;
    traits.cost = cost;
    traits.step_seconds = 0.01;
    traits.steps = traits.steps ? traits.steps : 1000;
    traits.noise = traits.noise ? traits.noise : 0.005;
    return traits;
}

/* With the given probability a value whose log is uniform, else 0. */
static double maybe(struct random *random, double probability, double low, double high)
{
    double value = low * pow(high / low, random_uniform(random));
    return random_uniform(random) < probability ? value : 0;
}

static bool happens(struct random *random, double probability)
{
    return random_uniform(random) < probability;
}

static void draw_workload(struct traits *traits, struct random *random, double awkward)
{
    traits->steps = (unsigned)maybe(random, 1, 300, 3000);
    /* Shorter steps share reports, which saves a cost that these scores charge to no policy. */
    traits->step_seconds = maybe(random, 1, 1e-2, 100);
    traits->shape = random_below(random, DRIFT_SHAPES);
    traits->drift = maybe(random, 0.95, 1e-4, 0.02);
    traits->uneven_start = maybe(random, 0.3, 0.05, 1);
    traits->noise = maybe(random, 1, 0.001, 0.1);
    traits->spike_rate = maybe(random, 0.3, 0.005, 0.1);
    traits->spike_size = maybe(random, 1, 0.2, 3);
    traits->spike_length = maybe(random, 0.5, 1, 6);
    traits->swing = maybe(random, 0.1, 0.02, 0.3);
    traits->residual = maybe(random, 0.3, 0.02, 0.5);
    traits->residual_swell = maybe(random, 0.5, 0.1, 0.7);
    traits->growth = maybe(random, 2 * awkward, 0.2, 2.3);
    traits->growth *= happens(random, 0.3) ? -1 : 1;
    traits->block_period = (unsigned)maybe(random, awkward / 2, 2, 33);
    traits->absorbed = maybe(random, awkward / 2, 0.01, 0.1);
    traits->wander = maybe(random, 3 * awkward, 0.1, 1);
    traits->output_period = (unsigned)maybe(random, awkward, 5, 100);
}

static void draw_balancer(struct traits *traits, struct random *random, double awkward)
{
    traits->cost = maybe(random, 1, 0.1, 50);
    traits->cost_noise = maybe(random, 0.5, 0.05, 0.7);
    traits->migration = maybe(random, 2 * awkward, 1, 100);
    traits->tolerance = maybe(random, awkward, 0.02, 0.2);
    traits->left_share = maybe(random, awkward, 0.3, 0.85);
    traits->mapping_error = maybe(random, awkward, 0.01, 0.1);
    traits->mapping_bias = maybe(random, awkward, 0.02, 0.3);
    traits->delay = (unsigned)maybe(random, awkward / 2, 1, 6);
    traits->slow_steps = (unsigned)maybe(random, awkward / 2, 1, 12);
    traits->free_until = (unsigned)maybe(random, awkward / 2, 20, 200);
    traits->aims = happens(random, awkward) && traits->left_share == 0;
}

static void draw_calls(struct traits *traits, struct random *random, double awkward)
{
    traits->reports = random_below(random, happens(random, 3 * awkward) ? REPORT_KINDS : 2);
    if (traits->reports >= REPORTS_EVEN_COUNTS) /* nothing in the reports would show it */
        traits->uneven_start = 0;
    traits->timer_noise = maybe(random, 0.5, 0.002, 0.05);
    traits->bad_timer_period = (unsigned)maybe(random, awkward / 2, 50, 300);
    traits->guess = maybe(random, 0.5, 0.3, 3);
    traits->tells_length = happens(random, 0.3);
    traits->ask_period = (unsigned)maybe(random, 1.5 * awkward, 2, 50);
    traits->regrids = happens(random, 0.6) && traits->ask_period > 0;
    traits->cheap_period = (unsigned)maybe(random, awkward / 2, 5, 60);
    traits->plans = happens(random, awkward) && traits->reports <= REPORTS_WORK;
    traits->stall_rate = maybe(random, awkward, 0.005, 0.3);
    bool only_steps = !traits->ask_period && !traits->cheap_period && !traits->plans;
    traits->gathered = (unsigned)maybe(random, only_steps * 2 * awkward, 1, 10);
}

struct traits random_traits(struct random *random, double awkward)
{
    struct traits traits = {0};
    draw_workload(&traits, random, awkward);
    draw_balancer(&traits, random, awkward);
    draw_calls(&traits, random, awkward);
    return traits;
}
