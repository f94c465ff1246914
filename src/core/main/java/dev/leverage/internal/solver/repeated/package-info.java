/**
 * Merges repeated rows into weights, for any exact solver. Depends on {@code solver} and the layers
 * under it.
 */
@NullMarked
package dev.leverage.internal.solver.repeated;

import org.jspecify.annotations.NullMarked;
