/**
 * The dense method, on the full Cholesky factor. Depends on {@code solver} and the layers under it.
 */
@NullMarked
package dev.leverage.internal.solver.exact;

import org.jspecify.annotations.NullMarked;
