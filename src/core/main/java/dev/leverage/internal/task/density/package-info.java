/**
 * Leverage and density at new points, and the search for a bandwidth. Depends on {@code task} and
 * the layers under it.
 */
@NullMarked
package dev.leverage.internal.task.density;

import org.jspecify.annotations.NullMarked;
