/**
 * Exact scores and queries on a line in O(n), by a Kalman smoother on the host. Depends on {@code
 * solver} and the layers under it.
 */
@NullMarked
package dev.leverage.internal.solver.line;

import org.jspecify.annotations.NullMarked;
