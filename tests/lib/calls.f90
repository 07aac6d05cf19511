! Makes each rarer call once, on 2 ranks, with values that the test looks for.
program calls
  use mpi_f08
  use qremap
  implicit none
  type(qremap_mpi) :: job
  integer :: rank
  logical :: remap
  double precision :: weight

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call qremap_mpi_open(job, MPI_COMM_WORLD, "calls", qremap_options(steps=70))

  call qremap_mpi_set_elapsed(job, 2d0)
  call qremap_mpi_set_steps(job, 4)
  call qremap_mpi_step_only(job, 1d0 + rank)
  call qremap_mpi_ask(job, remap)
  call qremap_mpi_ask(job, remap, 3d0 + rank, 10, 0.5d0)
  call qremap_mpi_set_elapsed(job, 0.25d0)
  call qremap_mpi_ask_plan(job, 3.5d0, remap)
  call qremap_mpi_end_step(job, 1d0 + rank, remap, seconds=3d0, steps=6, can_remap=.false.)
  call qremap_mpi_ask(job, remap)
  call qremap_mpi_weight(job, weight)
  if (weight /= 1) error stop "no remap has been seen to give a weight"

  call qremap_mpi_set_elapsed(job, 5d0)
  call qremap_mpi_resume(job)
  call qremap_mpi_pause(job)
  if (qremap_mpi_elapsed(job) < 5) error stop "the time so far was lost"

  call qremap_mpi_close(job)
  call MPI_Finalize()
end program
