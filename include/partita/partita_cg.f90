! partita/cg.h for Fortran 2008, which says what each call does. Compile this file with your program.
!
! A function gives a status: PT_OK, or another with a pt_error_message(). Rows, columns and
! positions count from 1.
module partita_cg
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: pt_context_create, pt_context_destroy, pt_error_message
  public :: pt_cg_create, pt_cg_replace_values, pt_cg_solve, pt_cg_multiply, pt_cg_precondition
  public :: pt_cg_describe, pt_cg_digest, pt_cg_destroy

  integer(c_int), parameter, public :: PT_OK = 0, PT_ERR_INPUT = 1, PT_ERR_MEMORY = 2, &
    PT_ERR_DEVICE = 3, PT_ERR_NOT_FINITE = 5, PT_ERR_ITERATION_LIMIT = 6, PT_ERR_STAGNATION = 7, &
    PT_ERR_INDEFINITE = 8, PT_STOPPED = 9
  integer(c_int), parameter, public :: PT_HOST_ONLY = -1, PT_CG_NO_ITERATIONS = -1
  integer(c_int), parameter, public :: PT_CG_PC_JACOBI = 0, PT_CG_PC_NONE = 1, &
    PT_CG_PC_CHEBYSHEV = 2, PT_CG_PC_AMG = 3
  integer(c_int), parameter, public :: PT_CG_CLASSICAL = 0, PT_CG_PIPELINED = 1
  integer(c_int), parameter, public :: PT_CG_FORMAT_AUTO = 0, PT_CG_FORMAT_CSR = 1, &
    PT_CG_FORMAT_ELL = 2
  integer(c_int), parameter, public :: PT_CG_EQUAL_NONZEROS = 0, PT_CG_EQUAL_ROWS = 1
  integer(c_int), parameter, public :: PT_CG_EXCHANGE_HALO = 0, PT_CG_EXCHANGE_GATHER = 1

  type, public :: pt_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: pt_cg
    type(c_ptr) :: handle = c_null_ptr
    integer :: rows = 0 ! of this rank
  end type

  ! In these, 0 means the default. The calls fill in the sizes, and the near-null vectors.
  type, bind(c), public :: pt_context_options
    integer(c_size_t) :: size = 0
    integer(c_int32_t) :: threads = 0, devices = 0
  end type

  type, bind(c), public :: pt_cg_options
    integer(c_size_t) :: size = 0
    integer(c_int) :: preconditioner = 0, format = 0, distribution = 0, exchange = 0
    integer(c_int32_t) :: no_overlap = 0, block_rows = 0
    integer(c_int32_t) :: degree = 0, block_size = 0
    integer(c_int64_t) :: unchecked = 0, near_null_count = 0
    type(c_ptr) :: near_null = c_null_ptr
  end type

  type, bind(c), public :: pt_cg_solve_options
    integer(c_size_t) :: size = 0
    real(c_double) :: rtol = 0
    integer(c_int64_t) :: max_iterations = 0, fixed_iterations = 0, use_guess = 0
    type(c_funptr) :: monitor = c_null_funptr
    type(c_ptr) :: user = c_null_ptr
    integer(c_int64_t) :: method = 0
  end type

  type, bind(c), public :: pt_cg_info
    integer(c_int64_t) :: rows, nonzeros
    type(c_ptr) :: format
    integer(c_int64_t) :: iterations
    real(c_double) :: relative_residual
    type(c_ptr) :: digest
    real(c_double) :: least_eigenvalue, greatest_eigenvalue
    integer(c_int64_t) :: levels
    real(c_double) :: complexity
    type(c_ptr) :: history
    integer(c_int64_t) :: history_count, history_stride
  end type

  type, bind(c) :: pt_csr
    integer(c_size_t) :: size
    integer(c_int64_t) :: rows
    type(c_ptr) :: row_start, columns, values
  end type

  ! Copies of a caller's indices that count from 0.
  type :: shifted
    integer(c_int64_t), allocatable :: row_start(:), columns(:)
  end type

  abstract interface
    integer(c_int) function on_two_vectors(cg, from, to) bind(c)
      import
      type(c_ptr), value :: cg, from, to
    end function

    subroutine on_handle(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
  end interface

  procedure(on_two_vectors), bind(c, name="pt_cg_multiply") :: c_multiply
  procedure(on_two_vectors), bind(c, name="pt_cg_precondition") :: c_precondition
  procedure(on_handle), bind(c, name="pt_cg_destroy") :: c_destroy
  procedure(on_handle), bind(c, name="pt_context_destroy") :: c_context_destroy

  interface
    integer(c_int) function c_context_create(comm, options, ctx) &
        bind(c, name="pt_context_create_fortran")
      import
      integer(c_int), value :: comm
      type(pt_context_options), intent(in) :: options
      type(c_ptr), intent(out) :: ctx
    end function

    integer(c_int) function c_create(ctx, matrix, options, cg) bind(c, name="pt_cg_create")
      import
      type(c_ptr), value :: ctx
      type(pt_csr), intent(in) :: matrix
      type(pt_cg_options), intent(in) :: options
      type(c_ptr), intent(out) :: cg
    end function

    integer(c_int) function c_replace_values(cg, matrix) bind(c, name="pt_cg_replace_values")
      import
      type(c_ptr), value :: cg
      type(pt_csr), intent(in) :: matrix
    end function

    integer(c_int) function c_solve(cg, b, x, options) bind(c, name="pt_cg_solve")
      import
      type(c_ptr), value :: cg, b, x
      type(pt_cg_solve_options), intent(in) :: options
    end function

    type(c_ptr) function c_describe(cg) bind(c, name="pt_cg_describe")
      import
      type(c_ptr), value :: cg
    end function

    type(c_ptr) function c_error_message() bind(c, name="pt_error_message")
      import
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  function text_of(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    text = ""
    if (.not. c_associated(address)) return
    call c_f_pointer(address, letters, [c_strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function

  function pt_error_message() result(text)
    character(:), allocatable :: text
    text = text_of(c_error_message())
  end function

  ! With the module mpi_f08, give comm%mpi_val.
  integer function pt_context_create(comm, ctx, options) result(status)
    integer, intent(in) :: comm
    type(pt_context), intent(out) :: ctx
    type(pt_context_options), intent(in), optional :: options
    type(pt_context_options) :: chosen
    if (present(options)) chosen = options
    chosen%size = c_sizeof(chosen)
    status = c_context_create(int(comm, c_int), chosen, ctx%handle)
  end function

  subroutine pt_context_destroy(ctx)
    type(pt_context), intent(inout) :: ctx
    call c_context_destroy(ctx%handle)
    ctx%handle = c_null_ptr
  end subroutine

  type(pt_csr) function csr_of(row_start, columns, values, copy) result(matrix)
    integer(c_int64_t), intent(in) :: row_start(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    type(shifted), intent(out), target :: copy
    copy%row_start = row_start - 1
    copy%columns = columns - 1
    matrix = pt_csr(c_sizeof(matrix), size(row_start) - 1, c_null_ptr, c_null_ptr, c_null_ptr)
    if (size(row_start) == 0) return
    matrix%row_start = c_loc(copy%row_start)
    ! Arrays that are too short are refused as missing.
    if (copy%row_start(size(row_start)) > min(size(columns), size(values))) return
    if (size(values) > 0) matrix%values = c_loc(values)
    if (size(columns) > 0) matrix%columns = c_loc(copy%columns)
  end function

  ! This rank's rows as CSR, with global columns. near_null is (row, vector).
  integer function pt_cg_create(ctx, row_start, columns, values, cg, options, near_null) &
      result(status)
    type(pt_context), intent(in) :: ctx
    integer(c_int64_t), intent(in) :: row_start(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    type(pt_cg), intent(out) :: cg
    type(pt_cg_options), intent(in), optional :: options
    real(c_double), intent(in), contiguous, target, optional :: near_null(:, :)
    type(pt_cg_options) :: chosen
    type(shifted), target :: copy
    if (present(options)) chosen = options
    chosen%size = c_sizeof(chosen)
    if (present(near_null)) then
      chosen%near_null_count = size(near_null, 2)
      if (size(near_null) > 0 .and. size(near_null, 1) == size(row_start) - 1) &
        chosen%near_null = c_loc(near_null)
    end if
    status = c_create(ctx%handle, csr_of(row_start, columns, values, copy), chosen, cg%handle)
    cg%rows = size(row_start) - 1
  end function

  integer function pt_cg_replace_values(cg, row_start, columns, values) result(status)
    type(pt_cg), intent(in) :: cg
    integer(c_int64_t), intent(in) :: row_start(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    type(shifted), target :: copy
    status = c_replace_values(cg%handle, csr_of(row_start, columns, values, copy))
  end function

  ! A vector of the wrong length is refused as missing.
  type(c_ptr) function address_of(cg, vector) result(address)
    type(pt_cg), intent(in) :: cg
    real(c_double), intent(in), contiguous, target :: vector(:)
    address = c_null_ptr
    if (cg%rows > 0 .and. size(vector) == cg%rows) address = c_loc(vector)
  end function

  integer function pt_cg_solve(cg, b, x, options) result(status)
    type(pt_cg), intent(in) :: cg
    real(c_double), intent(in), contiguous, target :: b(:)
    real(c_double), intent(inout), contiguous, target :: x(:)
    type(pt_cg_solve_options), intent(in), optional :: options
    type(pt_cg_solve_options) :: chosen
    if (present(options)) chosen = options
    chosen%size = c_sizeof(chosen)
    status = c_solve(cg%handle, address_of(cg, b), address_of(cg, x), chosen)
  end function

  integer function pt_cg_multiply(cg, x, y) result(status)
    type(pt_cg), intent(in) :: cg
    real(c_double), intent(in), contiguous, target :: x(:)
    real(c_double), intent(out), contiguous, target :: y(:)
    status = c_multiply(cg%handle, address_of(cg, x), address_of(cg, y))
  end function

  integer function pt_cg_precondition(cg, r, z) result(status)
    type(pt_cg), intent(in) :: cg
    real(c_double), intent(in), contiguous, target :: r(:)
    real(c_double), intent(out), contiguous, target :: z(:)
    status = c_precondition(cg%handle, address_of(cg, r), address_of(cg, z))
  end function

  type(pt_cg_info) function pt_cg_describe(cg) result(info)
    type(pt_cg), intent(in) :: cg
    type(pt_cg_info), pointer :: owned
    call c_f_pointer(c_describe(cg%handle), owned)
    info = owned
  end function

  ! Empty if there is no x.
  function pt_cg_digest(cg) result(text)
    type(pt_cg), intent(in) :: cg
    character(:), allocatable :: text
    type(pt_cg_info) :: info
    info = pt_cg_describe(cg)
    text = text_of(info%digest)
  end function

  subroutine pt_cg_destroy(cg)
    type(pt_cg), intent(inout) :: cg
    call c_destroy(cg%handle)
    cg%handle = c_null_ptr
  end subroutine
end module
