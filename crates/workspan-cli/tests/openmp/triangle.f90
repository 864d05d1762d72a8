! A triangular loop, first in blocks and then dynamically.
program triangle
  implicit none
  integer, parameter :: n = 2048
  integer :: i
  real(8) :: total

  total = 0
  !$omp parallel do schedule(static) reduction(+:total)
  do i = 1, n
    total = total + row(i)
  end do
  !$omp parallel do schedule(dynamic) reduction(+:total)
  do i = 1, n
    total = total + row(i)
  end do
  print *, total

contains

  pure real(8) function row(length)
    integer, intent(in) :: length
    integer :: j
    row = 0
    do j = 1, 20*length
      row = 0.999d0*row + 1
    end do
  end function row
end program triangle
