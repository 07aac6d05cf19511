! The calls in Fortran. The solver is a stand-in: particles pile up on rank 0 until a remap.
program solver
  use mpi_f08 ! or: use mpi
  use qremap
  implicit none
  type(qremap_mpi) :: advice
  integer :: rank, step, error, cells = 100, particles = 100, remaps = 0
  double precision :: busy, weights(2)
  logical :: remap

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)

  call qremap_mpi_open(advice, MPI_COMM_WORLD, "solver", kinds="cells,particles")
  do step = 1, 200
    if (rank == 0) particles = particles + 100
    call work(4*cells + particles) ! compute
    busy = qremap_mpi_elapsed(advice)
    call MPI_Barrier(MPI_COMM_WORLD, error) ! exchange boundaries
    call qremap_mpi_end_step(advice, busy, remap, dble([cells, particles]))
    if (remap) then
      call qremap_mpi_item_weights(advice, weights) ! for the partitioner
      particles = 100
      call work(5000) ! move data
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
