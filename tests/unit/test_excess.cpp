// When a LAMMPS rank has more than its share, and when that is only scatter or timer noise.
#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <random>

extern "C" {
#include <cmocka.h>
}

#include "lammps/work.h"

using qremap_lammps::Excess;
using qremap_lammps::Work;

namespace
{

const Work MEAN{10, 0.01, 0.01, 900, 36000};

// Readings until the excess counts as lasting, or 0. Each has 5% of jitter, and one in ten a stall.
int readings_needed(Work own)
{
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::normal_distribution<double> jitter(1, 0.05);
    Excess excess;
    double load = own.load;
    for (int reading = 1; reading <= 100000; reading++) {
        own.load = load * jitter(random) * (random() % 10 == 0 ? 5 : 1);
        if (excess.is_lasting(own, MEAN))
            return reading;
    }
    return 0;
}

void noise_and_scatter_are_no_excess(void ** /*state*/)
{
    assert_int_equal(readings_needed(MEAN), 0);
    assert_int_equal(readings_needed({10, 0.01, 0.01, 980, 39000}), 0);
}

void more_atoms_or_pairs_count_at_once(void ** /*state*/)
{
    assert_int_equal(readings_needed({10, 0.01, 0.01, 1000, 36000}), 1);
    assert_int_equal(readings_needed({10, 0.01, 0.01, 900, 40000}), 1);
}

void a_slow_rank_counts_after_half_a_second(void ** /*state*/)
{
    assert_in_range(readings_needed({10, 0.012, 0.012, 900, 36000}), 50, 60);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(noise_and_scatter_are_no_excess),
        cmocka_unit_test(more_atoms_or_pairs_count_at_once),
        cmocka_unit_test(a_slow_rank_counts_after_half_a_second),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
