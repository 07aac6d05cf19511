! The Fortran interface to libqremap-mpi, for programs that use mpi or mpi_f08. See qremap_mpi(3).
! Module files differ between compilers, so compile this file along with your program.
module qremap
  use, intrinsic :: iso_c_binding
  use mpi_f08, only: MPI_Comm
  implicit none
  private

  public :: qremap_mpi_open, qremap_mpi_step, qremap_mpi_remapped, qremap_mpi_close
  public :: qremap_mpi_elapsed, qremap_mpi_source

  integer, parameter, public :: QREMAP_WORK = 0, QREMAP_SECONDS = 1
  integer, parameter, public :: QREMAP_OFF = 0, QREMAP_LOCAL = 1, QREMAP_DAEMON = 2
  real(c_double), parameter, public :: QREMAP_NO_LOAD = -1

  type, public :: qremap_mpi
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! struct qremap_options. The address comes from QREMAP_SOCKET.
  type, bind(c), public :: qremap_options
    type(c_ptr) :: socket = c_null_ptr
    real(c_double) :: timeout = 0, remap_cost = 0
    integer(c_int) :: unit = QREMAP_WORK, every = 1, ranks = 0, reserved(15) = 0
  end type

  interface qremap_mpi_open
    module procedure open_mpi, open_mpi_f08
  end interface

  interface
    type(c_ptr) function c_open(comm, profile, options) bind(c, name="qremap_mpi_open_fortran")
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: profile(*)
      type(qremap_options), intent(in) :: options
    end function

    integer(c_int) function c_step(handle, load) bind(c, name="qremap_mpi_step")
      import
      type(c_ptr), value :: handle
      real(c_double), value :: load
    end function

    subroutine c_remapped(handle) bind(c, name="qremap_mpi_remapped")
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_int) function c_close(handle) bind(c, name="qremap_mpi_close")
      import
      type(c_ptr), value :: handle
    end function

    real(c_double) function c_elapsed(handle) bind(c, name="qremap_mpi_elapsed")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_source(handle) bind(c, name="qremap_mpi_source")
      import
      type(c_ptr), value :: handle
    end function
  end interface

contains

  subroutine open_mpi(job, comm, profile, options)
    type(qremap_mpi), intent(out) :: job
    integer, intent(in) :: comm
    character(*), intent(in) :: profile
    type(qremap_options), intent(in), optional :: options
    type(qremap_options) :: chosen
    if (present(options)) chosen = options
    job%handle = c_open(int(comm, c_int), trim(profile)//c_null_char, chosen)
  end subroutine

  subroutine open_mpi_f08(job, comm, profile, options)
    type(qremap_mpi), intent(out) :: job
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: profile
    type(qremap_options), intent(in), optional :: options
    call open_mpi(job, comm%MPI_VAL, profile, options)
  end subroutine

  ! A subroutine, because Fortran may skip a function in an expression, and this call is collective.
  subroutine qremap_mpi_step(job, load, remap)
    type(qremap_mpi), intent(in) :: job
    real(c_double), intent(in) :: load
    logical, intent(out) :: remap
    remap = c_step(job%handle, load) /= 0
  end subroutine

  subroutine qremap_mpi_remapped(job)
    type(qremap_mpi), intent(in) :: job
    call c_remapped(job%handle)
  end subroutine

  subroutine qremap_mpi_close(job, saved)
    type(qremap_mpi), intent(inout) :: job
    logical, intent(out), optional :: saved
    integer(c_int) :: outcome
    outcome = c_close(job%handle)
    job%handle = c_null_ptr
    if (present(saved)) saved = outcome == 0
  end subroutine

  real(c_double) function qremap_mpi_elapsed(job)
    type(qremap_mpi), intent(in) :: job
    qremap_mpi_elapsed = c_elapsed(job%handle)
  end function

  integer function qremap_mpi_source(job)
    type(qremap_mpi), intent(in) :: job
    qremap_mpi_source = c_source(job%handle)
  end function

end module
