/**
 * What CUDA and OpenCL share: the source in kernels-cu/ and the launches of its kernels. Depends on
 * {@code backend} and {@code kernel}, and on no binding.
 */
@NullMarked
package dev.leverage.internal.backend.gpu;

import org.jspecify.annotations.NullMarked;
