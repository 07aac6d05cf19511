! On 2 ranks: a cell costs 4 ms and a particle 1 ms. An argument leaves too little room.
program costs
  use qremap
  implicit none
  include "mpif.h"
  type(qremap_mpi) :: job
  integer :: rank, step, error
  logical :: remap, learned
  double precision :: counts(2), weights(2)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call qremap_mpi_open(job, MPI_COMM_WORLD, "costs", qremap_options(every=1), &
                       kinds="cells,particles  ", most=[0d0, 50d0*command_argument_count()])
  call qremap_mpi_item_weights(job, weights, learned)
  if (learned .or. any(weights /= 1)) error stop "nothing can be known yet"

  do step = 0, 199
    counts = [100 + mod(37*(step/10) + 61*rank, 100), 100 + mod(151*(step/10) + 293*rank, 400)]
    call qremap_mpi_end_step(job, sum([4d-3, 1d-3]*counts), remap, counts, seconds=1.5d0)
    if (mod(step, 10) == 9) then
      call qremap_mpi_item_weights(job, weights, learned)
      call qremap_mpi_remapped(job)
    end if
  end do
  print *, learned, weights(1)/weights(2)

  call qremap_mpi_close(job)
  call MPI_Finalize(error)
end program
