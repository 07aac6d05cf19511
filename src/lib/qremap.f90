! The Fortran interface to libqremap-mpi, for programs that use mpi or mpi_f08. See qremap_mpi(3).
! Module files differ between compilers, so compile this file along with your program.
module qremap
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: qremap_mpi_open, qremap_mpi_end_step, qremap_mpi_item_weights, qremap_mpi_remapped
  public :: qremap_mpi_close, qremap_mpi_ask, qremap_mpi_ask_plan, qremap_mpi_weight
  public :: qremap_mpi_pause, qremap_mpi_resume, qremap_mpi_elapsed, qremap_mpi_set_elapsed
  public :: qremap_mpi_source, qremap_mpi_step, qremap_mpi_step_only, qremap_mpi_set_steps

  integer, parameter, public :: QREMAP_WORK = 0, QREMAP_SECONDS = 1
  integer, parameter, public :: QREMAP_OFF = 0, QREMAP_LOCAL = 1, QREMAP_DAEMON = 2
  real(c_double), parameter, public :: QREMAP_NO_LOAD = -1
  integer, parameter :: MAX_KINDS = 8
  real(c_double), parameter :: UNKNOWN = -1

  type, public :: qremap_mpi
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! struct qremap_options. QREMAP_SOCKET gives the address, and qremap_mpi_open the kinds.
  type, bind(c), public :: qremap_options
    type(c_ptr) :: socket = c_null_ptr
    real(c_double) :: timeout = 0, remap_cost = 0
    integer(c_int) :: unit = QREMAP_WORK, every = 0, ranks = 0, steps = 0
    type(c_ptr) :: kinds = c_null_ptr, most = c_null_ptr
    integer(c_int) :: reserved(10) = 0
  end type

  type, bind(c) :: step_options
    real(c_double) :: seconds = 0
    integer(c_int) :: steps = 0, cannot_remap = 0, reserved(8) = 0
  end type

  ! Fortran counts this as the same type as mpi_f08's, so no module of MPI is needed here.
  type, bind(c) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  interface qremap_mpi_open
    module procedure open_mpi, open_mpi_f08
  end interface

  interface
    integer(c_int) function c_mpi_version(major, minor) bind(c, name="PMPI_Get_version")
      import
      integer(c_int), intent(out) :: major, minor
    end function

    type(c_ptr) function c_open(comm, profile, options) bind(c, name="qremap_mpi_open_fortran")
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: profile(*)
      type(qremap_options), intent(in) :: options
    end function

    integer(c_int) function c_end_step(handle, load, counts, options) &
      bind(c, name="qremap_mpi_end_step")
      import
      type(c_ptr), value :: handle, counts
      real(c_double), value :: load
      type(step_options), intent(in) :: options
    end function

    integer(c_int) function c_item_weights(handle, weights) bind(c, name="qremap_mpi_item_weights")
      import
      type(c_ptr), value :: handle
      real(c_double), intent(inout) :: weights(*)
    end function

    subroutine c_remapped(handle) bind(c, name="qremap_mpi_remapped")
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_int) function c_ask(handle, load, steps, cost) bind(c, name="qremap_mpi_ask")
      import
      type(c_ptr), value :: handle
      real(c_double), value :: load, cost
      integer(c_int), value :: steps
    end function

    integer(c_int) function c_ask_plan(handle, load) bind(c, name="qremap_mpi_ask_plan")
      import
      type(c_ptr), value :: handle
      real(c_double), value :: load
    end function

    real(c_double) function c_weight(handle) bind(c, name="qremap_mpi_weight")
      import
      type(c_ptr), value :: handle
    end function

    subroutine c_pause(handle) bind(c, name="qremap_mpi_pause")
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine c_resume(handle) bind(c, name="qremap_mpi_resume")
      import
      type(c_ptr), value :: handle
    end subroutine

    subroutine c_set_elapsed(handle, seconds) bind(c, name="qremap_mpi_set_elapsed")
      import
      type(c_ptr), value :: handle
      real(c_double), value :: seconds
    end subroutine

    subroutine c_set_steps(handle, count) bind(c, name="qremap_mpi_set_steps")
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: count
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

  ! The library goes by rank 0's kinds, so it is always given room for the most that there can be.
  function padded(values, filler)
    real(c_double), intent(in) :: values(:), filler
    real(c_double) :: padded(MAX_KINDS)
    padded = reshape(values, [MAX_KINDS], pad=[filler])
  end function

  subroutine open_mpi(job, comm, profile, options, kinds, most)
    type(qremap_mpi), intent(out) :: job
    integer, intent(in) :: comm
    character(*), intent(in) :: profile
    type(qremap_options), intent(in), optional :: options
    character(*), intent(in), optional :: kinds
    real(c_double), intent(in), optional :: most(:)
    type(qremap_options) :: chosen
    character(:, c_char), allocatable, target :: names
    real(c_double), target :: room(MAX_KINDS)
    integer(c_int) :: major, minor
    ! A call of MPI's C library makes the program load its own ahead of libqremap-mpi's. If they
    ! differ, the program's calls then still reach its own, and qremap_mpi_open says what is wrong.
    if (c_mpi_version(major, minor) /= 0) return
    if (present(options)) chosen = options
    if (present(kinds)) then
      names = trim(kinds)//c_null_char
      chosen%kinds = c_loc(names(1:1))
    end if
    if (present(most)) then
      room = padded(most, 0.0_c_double)
      chosen%most = c_loc(room)
    end if
    job%handle = c_open(int(comm, c_int), trim(profile)//c_null_char, chosen)
  end subroutine

  subroutine open_mpi_f08(job, comm, profile, options, kinds, most)
    type(qremap_mpi), intent(out) :: job
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: profile
    type(qremap_options), intent(in), optional :: options
    character(*), intent(in), optional :: kinds
    real(c_double), intent(in), optional :: most(:)
    call open_mpi(job, int(comm%MPI_VAL), profile, options, kinds, most)
  end subroutine

  ! Collective calls are subroutines, because Fortran may skip a function in an expression.
  subroutine qremap_mpi_end_step(job, load, remap, counts, seconds, steps, can_remap)
    type(qremap_mpi), intent(in) :: job
    real(c_double), intent(in) :: load
    logical, intent(out) :: remap
    real(c_double), intent(in), optional :: counts(:), seconds
    integer, intent(in), optional :: steps
    logical, intent(in), optional :: can_remap
    type(step_options) :: options
    real(c_double), target :: row(MAX_KINDS)
    type(c_ptr) :: address
    address = c_null_ptr
    if (present(counts)) then
      row = padded(counts, UNKNOWN)
      address = c_loc(row)
    end if
    if (present(seconds)) options%seconds = seconds
    if (present(steps)) options%steps = int(steps, c_int)
    if (present(can_remap)) options%cannot_remap = merge(0_c_int, 1_c_int, can_remap)
    remap = c_end_step(job%handle, load, address, options) /= 0
  end subroutine

  subroutine qremap_mpi_item_weights(job, weights, learned)
    type(qremap_mpi), intent(in) :: job
    real(c_double), intent(out) :: weights(:)
    logical, intent(out), optional :: learned
    real(c_double) :: row(MAX_KINDS)
    integer(c_int) :: outcome
    row = 1
    outcome = c_item_weights(job%handle, row)
    weights = reshape(row, shape(weights), pad=[1.0_c_double])
    if (present(learned)) learned = outcome /= 0
  end subroutine

  subroutine qremap_mpi_step(job, load, remap)
    type(qremap_mpi), intent(in) :: job
    real(c_double), intent(in) :: load
    logical, intent(out) :: remap
    call qremap_mpi_end_step(job, load, remap)
  end subroutine

  subroutine qremap_mpi_remapped(job)
    type(qremap_mpi), intent(in) :: job
    call c_remapped(job%handle)
  end subroutine

  subroutine qremap_mpi_step_only(job, load)
    type(qremap_mpi), intent(in) :: job
    real(c_double), intent(in) :: load
    logical :: remap
    call qremap_mpi_end_step(job, load, remap, can_remap=.false.)
  end subroutine

  subroutine qremap_mpi_ask(job, remap, coming_load, steps_to_next, remap_cost)
    type(qremap_mpi), intent(in) :: job
    logical, intent(out) :: remap
    real(c_double), intent(in), optional :: coming_load, remap_cost
    integer, intent(in), optional :: steps_to_next
    real(c_double) :: load, cost
    integer(c_int) :: steps
    load = UNKNOWN
    steps = -1
    cost = UNKNOWN
    if (present(coming_load)) load = coming_load
    if (present(steps_to_next)) steps = int(steps_to_next, c_int)
    if (present(remap_cost)) cost = remap_cost
    remap = c_ask(job%handle, load, steps, cost) /= 0
  end subroutine

  subroutine qremap_mpi_ask_plan(job, planned_load, remap)
    type(qremap_mpi), intent(in) :: job
    real(c_double), intent(in) :: planned_load
    logical, intent(out) :: remap
    remap = c_ask_plan(job%handle, planned_load) /= 0
  end subroutine

  subroutine qremap_mpi_weight(job, weight)
    type(qremap_mpi), intent(in) :: job
    real(c_double), intent(out) :: weight
    weight = c_weight(job%handle)
  end subroutine

  subroutine qremap_mpi_pause(job)
    type(qremap_mpi), intent(in) :: job
    call c_pause(job%handle)
  end subroutine

  subroutine qremap_mpi_resume(job)
    type(qremap_mpi), intent(in) :: job
    call c_resume(job%handle)
  end subroutine

  subroutine qremap_mpi_set_elapsed(job, seconds)
    type(qremap_mpi), intent(in) :: job
    real(c_double), intent(in) :: seconds
    call c_set_elapsed(job%handle, seconds)
  end subroutine

  subroutine qremap_mpi_set_steps(job, count)
    type(qremap_mpi), intent(in) :: job
    integer, intent(in) :: count
    call c_set_steps(job%handle, int(count, c_int))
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
