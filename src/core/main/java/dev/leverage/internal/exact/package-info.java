/**
 * Algorithms on the full Cholesky factor. Depends on {@code run}, {@code backend} and {@code
 * kernel}.
 */
@NullMarked
package dev.leverage.internal.exact;

import org.jspecify.annotations.NullMarked;
