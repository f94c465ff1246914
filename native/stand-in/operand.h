// A matrix argument of cuBLAS or cuSOLVER, checked.
#pragma once

#include "machine.h"

#include <algorithm>

namespace stand_in {

template <class Real> class Operand {
public:
  Operand(const Real *pointer, int rows, int cols, int ld)
      : address(reinterpret_cast<Address>(pointer)), rows(rows), cols(cols), ld(ld) {
    require(rows > 0 && cols > 0, "an empty matrix");
    require(ld >= rows, "a bad leading dimension");
    require(address % sizeof(Real) == 0, "a misaligned pointer");
    const std::size_t length = (cols - 1L) * ld + rows;
    entries = reinterpret_cast<Real *>(storage(address, length * sizeof(Real)));
  }

  Real *column(long j) const { return entries + j * ld; }

  // Entry (i, j) of the matrix or of its transpose.
  Real at(bool transposed, long i, long j) const {
    return transposed ? column(i)[j] : column(j)[i];
  }

  // Views of one matrix may interleave, so this looks at each column.
  void require_apart_from(const Operand &other) const {
    for (long j = 0; j < cols; j++) {
      const long first = static_cast<long>(address - other.address) / long{sizeof(Real)} + j * ld;
      const long last = first + rows - 1;
      const long nearest = std::min(last / other.ld, other.cols - 1);
      require(last < 0 || nearest * other.ld + other.rows <= first, "an output overlaps an input");
    }
  }

private:
  Address address;
  long rows, cols, ld;
  Real *entries;
};

// y += factor x
template <class Real> void add_multiple(long length, Real factor, const Real *x, Real *y) {
  for (long i = 0; i < length; i++) {
    y[i] += factor * x[i];
  }
}

template <class Real> void scale(long length, Real factor, Real *x) {
  for (long i = 0; i < length; i++) {
    x[i] *= factor;
  }
}

} // namespace stand_in
