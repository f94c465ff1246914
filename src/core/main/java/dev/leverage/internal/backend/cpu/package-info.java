/**
 * The CPU back end: OpenBLAS, and loops that the JIT compiler turns into SIMD code. Depends on
 * {@code backend} and {@code kernel}.
 */
@NullMarked
package dev.leverage.internal.backend.cpu;

import org.jspecify.annotations.NullMarked;
