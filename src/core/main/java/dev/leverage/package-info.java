/**
 * Kernel leverage scores on a GPU or the CPU. Start at {@link dev.leverage.Engine}. This package is
 * the whole public API: everything under {@code dev.leverage.internal} may change in any release.
 */
@NullMarked
package dev.leverage;

import org.jspecify.annotations.NullMarked;
