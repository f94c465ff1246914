/**
 * The OpenCL back end. Depends on {@code backend}, {@code backend.gpu} and JOCL, which no other
 * package uses.
 */
@NullMarked
package dev.leverage.internal.backend.opencl;

import org.jspecify.annotations.NullMarked;
