/**
 * The methods on landmarks, which stream over the points. Depends on {@code solver} and the layers
 * under it.
 */
@NullMarked
package dev.leverage.internal.solver.approximate;

import org.jspecify.annotations.NullMarked;
