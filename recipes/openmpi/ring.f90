! Passes an array round all ranks, then sums one over them, and checks every value.
program ring
  use mpi_f08
  implicit none
  integer, parameter :: n = 100000
  integer :: rank, ranks, previous, i
  integer, allocatable :: base(:), sent(:), received(:)

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call require(ranks > 1, 'the launcher started the ranks as separate jobs')

  previous = modulo(rank - 1, ranks)
  base = [(i, i = 1, n)]
  sent = base + rank
  received = sent

  call MPI_Sendrecv(sent, n, MPI_INTEGER, modulo(rank + 1, ranks), 0, &
                    received, n, MPI_INTEGER, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  call require(all(received == base + previous), 'the ring delivered a wrong value')

  call MPI_Allreduce(sent, received, n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call require(all(received == base * ranks + ranks * (ranks - 1) / 2), 'allreduce gave a wrong sum')

  call MPI_Barrier(MPI_COMM_WORLD)
  if (rank == 0) print '(a, i0, a)', 'ring and allreduce are correct on ', ranks, ' ranks, in Fortran'
  call MPI_Finalize()

contains

  subroutine require(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(2a)', 'failed: ', what
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine

end program
