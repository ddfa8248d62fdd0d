! Solves -u'' = 1 between two ends at 0 with the multigrid, and compares with the parabola.
program example
  use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
  use mpi
  use partita_cg
  implicit none

  integer(int64), parameter :: n = 5000
  integer(int64), allocatable :: row_start(:), columns(:)
  real(real64), allocatable :: values(:), b(:), x(:), exact(:)
  integer(int64) :: first, last, row, column, at
  integer :: rank, ranks, provided, error
  real(real64) :: worst
  type(pt_context) :: ctx
  type(pt_cg) :: cg
  type(pt_cg_info) :: info

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)

  first = n*rank/ranks + 1
  last = n*(rank + 1)/ranks
  allocate (row_start(first:last + 1), columns(3*(last - first + 1)), values(3*(last - first + 1)))
  at = 1
  do row = first, last
    row_start(row) = at
    do column = max(row - 1, 1_int64), min(row + 1, n)
      columns(at) = column
      values(at) = merge(2, -1, column == row)
      at = at + 1
    end do
  end do
  row_start(last + 1) = at
  allocate (b(first:last), x(first:last), exact(first:last))
  b(:) = 1
  exact(:) = [(0.5_real64*real(row*(n + 1 - row), real64), row=first, last)]

  call check(pt_context_create(MPI_COMM_WORLD, ctx))
  call check(pt_cg_create(ctx, row_start, columns, values, cg, &
                          pt_cg_options(preconditioner=PT_CG_PC_AMG)))
  call check(pt_cg_solve(cg, b, x, pt_cg_solve_options(rtol=1e-7_real64)))

  info = pt_cg_describe(cg)
  call MPI_Allreduce(maxval(abs(x/exact - 1)), worst, 1, MPI_DOUBLE_PRECISION, MPI_MAX, &
                     MPI_COMM_WORLD, error)
  if (rank == 0) print "(i0, a, i0, a, es8.2, 2a)", info%iterations, " iterations on ", &
    info%levels, " levels, error ", worst, ", digest ", pt_cg_digest(cg)
  call pt_cg_destroy(cg)
  call pt_context_destroy(ctx)
  call MPI_Finalize(error)
  if (worst > 1e-6_real64) error stop "the solution is wrong"

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status == PT_OK) return
    if (rank == 0) write (error_unit, "(a)") pt_error_message()
    call MPI_Finalize(error)
    error stop 1
  end subroutine
end program
