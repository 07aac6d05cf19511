// LAMMPS's tables of styles and of fixes. Where it has creator_registry.h, the styles belong to
// the process and not to each instance. FIXES copies: each get_fix_list frees the list before.
#ifndef QREMAP_LAMMPS_STYLES_H
#define QREMAP_LAMMPS_STYLES_H

#include <lammps/input.h>
#include <lammps/modify.h>

#include <vector>

#if __has_include(<lammps/creator_registry.h>)
#define FIND_STYLE(host, kind, name) (host)->kind##_styles().find(name)
#define SET_STYLE(host, kind, name, create) (host)->kind##_styles().set_plugin(name, create)
#define FIXES(modify) std::vector<LAMMPS_NS::Fix *>((modify)->get_fix_list())
#else
#define FIND_STYLE(host, kind, name) (host)->kind##_map->at(name)
#define SET_STYLE(host, kind, name, create) ((*(host)->kind##_map)[name] = (create))
#define FIXES(modify) std::vector<LAMMPS_NS::Fix *>((modify)->fix, (modify)->fix + (modify)->nfix)
#endif

#endif
