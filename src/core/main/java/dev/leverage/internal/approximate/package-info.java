/**
 * Algorithms on landmarks, which stream over the points. Depends on {@code run}, {@code backend}
 * and {@code kernel}.
 */
@NullMarked
package dev.leverage.internal.approximate;

import org.jspecify.annotations.NullMarked;
