// LAMMPS's headers include its own copy of fmt, which Debian leaves out. These names let them
// compile. Where the copy is installed, they find that first.
#ifndef QREMAP_LAMMPS_FMT_FORMAT_H
#define QREMAP_LAMMPS_FMT_FORMAT_H

namespace fmt
{

struct string_view {
};
struct format_args {
};
template <typename... Values> format_args make_args_checked(...);

} // namespace fmt

#endif
