/**
 * Linear leverage and least squares, on the LAPACK of the host. Depends on {@code run}, {@code
 * kernel} and {@code backend.cpu}.
 */
@NullMarked
package dev.leverage.internal.linear;

import org.jspecify.annotations.NullMarked;
