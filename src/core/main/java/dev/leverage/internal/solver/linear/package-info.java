/**
 * Linear leverage and least squares, on the host's LAPACK. Depends on {@code solver} and the layers
 * under it.
 */
@NullMarked
package dev.leverage.internal.solver.linear;

import org.jspecify.annotations.NullMarked;
