// The speed of a LAMMPS rank, as its timers give it.
#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

extern "C" {
#include <cmocka.h>
}

#include "lammps/rate.h"

namespace
{

// Each measurement is of 10 units of work.
double rate_after(std::initializer_list<double> measurements)
{
    qremap_lammps::Rate rate;
    for (double seconds : measurements)
        rate.add(seconds, 10, 0.5);
    return rate.value();
}

void a_stall_or_a_cold_start_leaves_no_trace(void ** /*state*/)
{
    assert_float_equal(rate_after({20, 20, 20, 900}), 2, 1e-6);
    assert_float_equal(rate_after({20, 900, 20, 20}), 2, 1e-6);
    assert_float_equal(rate_after({900, 20}), 2, 1e-6);
    assert_float_equal(rate_after({900, 20, 20}), 2, 1e-6);
}

void the_first_measurement_counts_and_an_empty_one_does_not(void ** /*state*/)
{
    assert_float_equal(rate_after({}), 0, 1e-6);
    assert_float_equal(rate_after({0, 20, 0, 0}), 2, 1e-6);
}

void a_lasting_change_is_followed(void ** /*state*/)
{
    assert_float_equal(rate_after({20, 20, 20, 20, 20, 20, 60, 60}), 4, 0.05);
    assert_float_equal(rate_after({20, 20, 20, 60, 60, 60, 60, 60, 60, 60, 60, 60}), 6, 0.05);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_stall_or_a_cold_start_leaves_no_trace),
        cmocka_unit_test(the_first_measurement_counts_and_an_empty_one_does_not),
        cmocka_unit_test(a_lasting_change_is_followed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
