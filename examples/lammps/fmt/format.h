/* LAMMPS's headers include this one, which Debian leaves out. internals.cpp needs nothing of it. */
