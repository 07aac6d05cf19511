! The four calls in Fortran. The solver is a stand-in: work piles up on rank 0 until a remap.
program solver
  use mpi_f08 ! or: use mpi
  use qremap
  implicit none
  type(qremap_mpi) :: advice
  integer :: rank, step, error, cells = 200, remaps = 0
  logical :: remap

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)

  call qremap_mpi_open(advice, MPI_COMM_WORLD, "solver", qremap_options(every=2))
  do step = 1, 200
    if (rank == 0) cells = cells + 20
    call work(cells) ! compute
    call qremap_mpi_step(advice, dble(cells), remap)
    if (remap) then
      cells = 200
      call work(1000) ! move data
      call qremap_mpi_remapped(advice)
      remaps = remaps + 1
    end if
  end do
  call qremap_mpi_close(advice)

  print "('rank ', i0, ': ', i0, ' remaps')", rank, remaps
  call MPI_Finalize(error)

contains

  subroutine work(microseconds)
    integer, intent(in) :: microseconds
    double precision :: finish
    finish = MPI_Wtime() + 1d-6*microseconds
    do while (MPI_Wtime() < finish)
    end do
  end subroutine

end program
