/**
 * Density estimates from a fit, and the search for their smoothing. Depends on the packages kernel
 * and run.
 */
@NullMarked
package dev.leverage.internal.density;

import org.jspecify.annotations.NullMarked;
